// about: Boost.Container declares a memmove of its own beside the one that it calls
// needs: libboost-dev
// expect: same
#pragma clang force_cuda_host_device begin
#include <boost/container/static_vector.hpp>
#include <boost/container/flat_set.hpp>
unsigned long long compute(unsigned seed){ boost::container::static_vector<unsigned,16> v; for(int i=0;i<10;i++) v.insert(v.begin()+v.size()/2, seed*i); v.erase(v.begin()+1); unsigned long long h=0; for(auto x:v) h=h*31+x; return h;}
#pragma clang force_cuda_host_device end
#include "probe.h"
