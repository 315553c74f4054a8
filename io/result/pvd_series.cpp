#include "io/result/pvd_series.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/mesh/vtk/xml_writer.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_format.hpp"
#include "io/result/stamp.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

std::string entry(std::size_t frame, double time) {
  return fmt::format("  <DataSet timestep=\"{}\" file=\"{}\"/>\n", time,
                     frame_file_name(frame).generic_string());
}

std::string head_with(std::span<const double> times) {
  std::string text =
      index_stamp() + "<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n";
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    text += entry(frame, times[frame]);
  }
  return text;
}

}  // namespace

PvdSeries::PvdSeries(std::filesystem::path folder, vtk::MeshOutput constants,
                     std::vector<std::string> field_names, std::span<const double> times)
    : folder_(std::move(folder)),
      constants_(std::move(constants)),
      field_names_(std::move(field_names)),
      index_(folder_ / pvd_file_name, head_with(times), "</Collection>\n</VTKFile>\n"),
      frame_count_(times.size()) {
  std::filesystem::create_directory(folder_ / frame_file_name(0).parent_path());
  constants_.fields.numbers.push_back(
      {version_field, {result_format_version}, 1, ScalarType::int32});
}

std::size_t PvdSeries::frames_in(const std::filesystem::path& folder) {
  std::size_t count = 0;
  while (std::filesystem::exists(folder / frame_file_name(count))) {
    ++count;
  }
  return count;
}

void PvdSeries::append(double time, const std::vector<std::span<const double>>& fields) {
  vtk::MeshOutput frame = constants_;
  frame.fields.numbers.push_back({"TimeValue", {time}});
  for (std::size_t i = 0; i < fields.size(); ++i) {
    frame.point_arrays.insert(
        frame.point_arrays.begin() + static_cast<std::ptrdiff_t>(i),
        vtk::source_of(field_names_[i], fields[i], components_of(field_names_[i])));
  }
  replace_file(folder_ / frame_file_name(frame_count_),
               [&](const std::filesystem::path& temporary) {
                 write_xml(temporary, frame, vtk::GridType::poly_data, false);
               });
  index_.add(entry(frame_count_++, time));
}

}  // namespace surfheat
