template <class T> struct Box { Box(T); };
template <class T> Box(T) -> Box<long>;
void caller() { Box box(1); }  // explain
