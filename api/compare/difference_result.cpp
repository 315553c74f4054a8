#include "api/compare/difference_result.hpp"

#include "api/overwriting.hpp"
#include "api/result/result_data.hpp"
#include "core/errors.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_notes.hpp"
#include "io/text/files.hpp"

namespace surfheat {

namespace fs = std::filesystem;

void require_room_for_difference(const fs::path& folder, const ResultPair& pair) {
  std::error_code ignored;
  if (folder.empty() || (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))) {
    throw BadInput("--output: \"" + folder.string() + "\" is not a folder");
  }
  require_room_for_result(folder);
  require_inputs_kept(result_files(folder),
                      {{pair.a().file(), "being compared"}, {pair.b().file(), "being compared"}});
  require_no_simulation(folder);
  if (pair.components() != components_of(pair.field_name())) {
    throw BadInput("--output: a result cannot hold " + pair.field_name() +
                   " as a field, since it has several components");
  }
}

DifferenceResult::DifferenceResult(fs::path folder, const ResultPair& pair)
    : folder_(std::move(folder)),
      lock_(folder_),
      surface_(pair.surface_a()),
      summary_of_a_(summary_of(pair.a())) {
  surface_.metadata[difference_key] = pair.a().file().string() + " - " + pair.b().file().string();
  require_no_simulation(folder_);  // A run may have come and gone before the lock was taken.
  remove_result(folder_);
  writer_ = open_result(folder_, surface_, {pair.field_name()},
                        {ResultFormat::vtkhdf, ResultFormat::xdmf});
}

void DifferenceResult::append(double time, std::span<const double> difference) {
  writer_->append(time, {difference});
}

void DifferenceResult::finish(const Json& comparison) {
  writer_->finish();
  Json summary{{"status", "complete"},
               {"format_version", result_format_version},
               {"version", version()},
               {"comparison", comparison}};
  // It tells `sample` how the surface lies on its scan.
  if (const Json::json_pointer geometry("/config/geometry"); summary_of_a_.contains(geometry)) {
    summary[geometry] = summary_of_a_[geometry];
  }
  write_bytes(folder_ / summary_file_name, json_file_text(summary));
}

}  // namespace surfheat
