// Counts the distinct words of a text in a kernel, with the standard library. Build with `hdpp --infer nvcc`.
#include <algorithm>
#include <cstdio>
#include <string_view>
#include <vector>

unsigned distinct_words(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(text.size(), words.back().size() + 1));
  }
  std::sort(words.begin(), words.end());
  return std::unique(words.begin(), words.end()) - words.begin();
}

__device__ unsigned result;
__global__ void count() { result = distinct_words("to be or not to be"); }

int main() {
  count<<<1, 1>>>();
  unsigned words = 0;
  if (const cudaError_t error = cudaMemcpyFromSymbol(&words, result, sizeof words)) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  std::printf("%u distinct words\n", words);
}
