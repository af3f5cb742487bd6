fn main(){hdpp::main()}
