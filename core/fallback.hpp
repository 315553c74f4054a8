#pragma once

#include <surfheat/core.hpp>

#include "core/processor.hpp"

namespace surfheat {

/// `work(processor)`, and again on the CPU if the GPU runs out of memory. So `work` may change
/// nothing that a second try would need.
template <class Work>
auto on_gpu_if_it_fits(Processor processor, Notices& notices, const Work& work) {
  if (processor.is_gpu()) {
    try {
      return work(processor);
    } catch (const GpuOutOfMemory&) {
      notices.note("the GPU has too little free memory for the set-up, so the host does it");
    }
  }
  return work(Processor{});
}

}  // namespace surfheat
