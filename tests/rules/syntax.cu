void closed() { (void)"{"; }
void open() {  // fires
