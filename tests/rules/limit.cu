template <int N> constexpr int ends = ends<N - 1>;
template <> constexpr int ends<0> = 0;
template <int N> constexpr int endless = endless<N + 1>;
int fine[ends<500> + 1];
int lost[endless<0>];  // fires
