template <class T> struct Box { __host__ __device__ Box(T); };
template <class T> Box(T *) -> Box<T>;
template <class T> __host__ __device__ Box(T **) -> Box<T>;
template <class T> __device__ Box(T ***) -> Box<T>;  // fires
