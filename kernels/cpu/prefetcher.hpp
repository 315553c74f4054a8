#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace surfheat::cpu {

/// Asks for a few arrays from main memory, a little at each step of other work. All at once, the
/// requests would stall the processor as long as reading the arrays does.
class Prefetcher {
 public:
  /// Ignores null. There is room for ten arrays.
  template <class T>
  void add(const T* values, std::size_t count) {
    if (values != nullptr && count > 0) {
      const std::size_t lines = (count * sizeof(T) + line_bytes - 1) / line_bytes;
      ranges_.at(count_++) = {reinterpret_cast<const char*>(values), lines};
      lines_ += lines;
    }
  }

  /// Spreads what was added over this many calls of `step`.
  void spread_over(std::size_t steps) { lines_a_step_ = lines_ / steps + 1; }

  void step() {
    if (count_ == 0) {
      return;
    }
    Range& range = ranges_[count_ - 1];
    const std::size_t lines = std::min(lines_a_step_, range.lines);
    for (std::size_t line = 0; line < lines; ++line) {
      __builtin_prefetch(range.first + line * line_bytes, 0, second_level);
    }
    range.lines -= lines;
    if (range.lines == 0) {
      --count_;
    } else {
      range.first += lines * line_bytes;
    }
  }

 private:
  static constexpr std::size_t line_bytes = 64;
  static constexpr int second_level = 2;

  struct Range {
    const char* first;
    std::size_t lines;
  };

  std::array<Range, 10> ranges_{};
  std::size_t count_ = 0;
  std::size_t lines_ = 0;
  std::size_t lines_a_step_ = 0;
};

}  // namespace surfheat::cpu
