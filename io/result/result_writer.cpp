#include "io/result/result_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <stdexcept>

#include "core/errors.hpp"
#include "io/mesh/vtk/xml_reader.hpp"
#include "io/result/hdf_series.hpp"
#include "io/result/pvd_series.hpp"
#include "io/result/result_files.hpp"
#include "io/result/stamp.hpp"
#include "io/result/syncing.hpp"
#include "io/result/xdmf_index.hpp"

namespace surfheat {
namespace {

/// What stays the same in every frame.
vtk::MeshOutput constants_of(const Surface& surface, const std::vector<std::string>& field_names,
                             const std::string& run_id) {
  vtk::MeshOutput constants(surface);
  // First, where `result_files` looks for it.
  constants.fields.texts.insert(constants.fields.texts.begin(), {names_field, field_names});
  if (!run_id.empty()) {
    constants.fields.texts.push_back({run_field, {run_id}});
  }
  std::set<std::string> taken(field_names.begin(), field_names.end());
  std::vector<vtk::ArraySource>& arrays = constants.point_arrays;
  for (std::ptrdiff_t i = std::ssize(arrays) - 1; i >= 0; --i) {
    if (!taken.insert(arrays[i].name).second) {
      arrays.erase(arrays.begin() + i);
    }
  }
  return constants;
}

bool has(const std::vector<ResultFormat>& formats, ResultFormat format) {
  return std::ranges::count(formats, format) > 0;
}

bool needs_vtkhdf(const std::vector<ResultFormat>& formats) {
  return has(formats, ResultFormat::vtkhdf) || has(formats, ResultFormat::xdmf);
}

bool has_vtkhdf(const std::filesystem::path& folder) {
  return exists(folder / vtkhdf_file_name) && !is_blank_file(folder / vtkhdf_file_name);
}

std::size_t vtp_frames_kept(const std::filesystem::path& folder, const Continuation& continuation) {
  return std::min(PvdSeries::frames_in(folder), continuation.synced_frames);
}

void require_run(const std::filesystem::path& file, const std::string& found,
                 const std::string& run_id) {
  if (found != run_id) {
    throw BadInput(file, fmt::format("is from another run than {} is. Bring the files of one run "
                                     "together, or leave out --resume to replace them",
                                     checkpoint_file_name));
  }
}

class ResultFiles : public ResultWriter {
 public:
  ResultFiles(const std::filesystem::path& folder, const Surface& surface,
              const std::vector<std::string>& field_names, const std::vector<ResultFormat>& formats,
              const std::optional<Continuation>& continuation, const std::string& run_id,
              std::size_t planned_frames)
      : folder_(folder),
        vertex_count_(surface.mesh.points.size()),
        field_names_(field_names),
        frame_(continuation ? continuation->next_frame : 0) {
    // Also so that no summary of an earlier end comes back, to speak for the new frames.
    sync_way_to(folder);
    const vtk::MeshOutput constants = constants_of(surface, field_names, run_id);
    const auto times = continuation ? std::span(continuation->times) : std::span<const double>();
    if (needs_vtkhdf(formats)) {
      if (const auto file = folder / vtkhdf_file_name; continuation && has_vtkhdf(folder)) {
        hdf_.emplace(file, continuation->synced_frames, times.size());
      } else {
        hdf_.emplace(file, constants, field_names, planned_frames);
      }
    }
    if (has(formats, ResultFormat::xdmf)) {
      xdmf_.emplace(folder / xdmf_file_name, constants, field_names,
                    times.first(hdf_->frame_count()));
    }
    if (has(formats, ResultFormat::pvd)) {
      pvd_.emplace(folder, constants, field_names,
                   times.first(continuation ? vtp_frames_kept(folder, *continuation) : 0));
    }
  }

  void append(double time, const std::vector<std::span<const double>>& fields) override {
    const auto fits = [&](std::span<const double> field, const std::string& name) {
      return field.size() == vertex_count_ * components_of(name);
    };
    if (!std::ranges::equal(fields, field_names_, fits)) {
      throw std::invalid_argument("a frame needs every field, with a value for each vertex");
    }
    if (hdf_ && hdf_->frame_count() == frame_) {
      hdf_->append(time, fields);
      if (xdmf_) {
        xdmf_->append(time);
      }
    }
    if (pvd_ && pvd_->frame_count() == frame_) {
      pvd_->append(time, fields);
    }
    ++frame_;
  }

  void finish() override {
    xdmf_.reset();
    pvd_.reset();
    hdf_.reset();
    sync_result(folder_);
  }

 private:
  std::filesystem::path folder_;
  std::size_t vertex_count_;
  std::vector<std::string> field_names_;
  /// The next to be appended.
  std::size_t frame_;
  std::optional<HdfSeries> hdf_;
  std::optional<XdmfIndex> xdmf_;
  std::optional<PvdSeries> pvd_;
};

}  // namespace

std::unique_ptr<ResultWriter> open_result(const std::filesystem::path& folder,
                                          const Surface& surface,
                                          const std::vector<std::string>& field_names,
                                          const std::vector<ResultFormat>& formats,
                                          const std::optional<Continuation>& continuation,
                                          const std::string& run_id, std::size_t planned_frames) {
  return std::make_unique<ResultFiles>(folder, surface, field_names, formats, continuation, run_id,
                                       planned_frames);
}

std::vector<std::size_t> frames_held(const std::filesystem::path& folder,
                                     const std::vector<ResultFormat>& formats,
                                     const Continuation& continuation, const std::string& run_id) {
  std::vector<std::size_t> counts;
  if (needs_vtkhdf(formats)) {
    const std::filesystem::path file = folder / vtkhdf_file_name;
    counts.push_back(0);
    if (has_vtkhdf(folder)) {
      const HdfSeries::Held held =
          HdfSeries::held_in(file, continuation.synced_frames, continuation.times.size());
      counts.back() = held.frames;
      require_run(file, held.run_id, run_id);
    }
  }
  if (has(formats, ResultFormat::pvd)) {
    counts.push_back(vtp_frames_kept(folder, continuation));
    // A copy that broke off has replaced the first frames or the last.
    if (counts.back() > 0) {
      for (const std::size_t frame : {std::size_t{0}, counts.back() - 1}) {
        const std::filesystem::path file = folder / frame_file_name(frame);
        require_run(file, run_id_in(vtk::read_xml_fields(file)), run_id);
      }
    }
  }
  return counts;
}

}  // namespace surfheat
