template <class T> __device__ int lanes(T) { return 0; }
template <> __device__ int lanes(char) { return 1; }
template <> int lanes(short) { return 2; }  // fires
