#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace surfheat {

/// A text file of a head, a growing list of entries and a tail. It changes only by atomic rename,
/// so it is whole at every moment. Writing it anew for each entry would take quadratic time, so two
/// copies take turns: the hidden one catches up, and then they swap.
class GrowingIndex {
 public:
  GrowingIndex(std::filesystem::path file, std::string head, std::string tail);
  ~GrowingIndex();
  GrowingIndex(const GrowingIndex&) = delete;
  GrowingIndex& operator=(const GrowingIndex&) = delete;

  /// Throws, with the file's name, and leaves the file as it was, if it cannot be written.
  void add(std::string_view entry);

 private:
  void publish();

  std::filesystem::path file_;
  std::filesystem::path spare_;
  std::filesystem::path in_transit_;
  /// The head and all entries.
  std::string text_;
  std::string tail_;
  /// How much of `text_` each copy holds.
  std::size_t in_file_ = 0;
  std::size_t in_spare_ = 0;
};

}  // namespace surfheat
