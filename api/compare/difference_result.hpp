#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "api/compare/result_pair.hpp"
#include "api/info/description.hpp"
#include "io/result/folder_lock.hpp"
#include "io/result/result_writer.hpp"

namespace surfheat {

/// Throws BadInput unless the pair's difference can be written to `folder` without harm to either
/// result. Changes nothing.
void require_room_for_difference(const std::filesystem::path& folder, const ResultPair& pair);

/// Writes A - B as a result on the mesh of A, in place of any earlier result in the folder.
class DifferenceResult {
 public:
  DifferenceResult(std::filesystem::path folder, const ResultPair& pair);

  void append(double time, std::span<const double> difference);
  /// `comparison` goes into summary.json.
  void finish(const Json& comparison);

 private:
  std::filesystem::path folder_;
  FolderLock lock_;
  Surface surface_;
  Json summary_of_a_;
  std::unique_ptr<ResultWriter> writer_;
};

}  // namespace surfheat
