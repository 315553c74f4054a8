#pragma once

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace surfheat::cpu {

/// Treats subnormal numbers as zero on this thread, within a scope. The front of a spreading hot
/// spot is full of them, and x86 processors take a hundred times longer over each.
class FlushSubnormals {
#ifdef __SSE2__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace surfheat::cpu
