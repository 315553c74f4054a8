#include "io/result/hdf_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>
#include <utility>

#include "core/meanwhile.hpp"
#include "io/hdf5/growing_array.hpp"
#include "io/hdf5/view_group.hpp"
#include "io/hdf5/writing.hpp"
#include "io/mesh/vtk/vtkhdf.hpp"
#include "io/result/frame_checksums.hpp"
#include "io/result/result_format.hpp"
#include "io/result/stamp.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using Mode = hdf5::Appender::Mode;

constexpr std::int64_t table_chunk_rows = 256;
/// HDF5's chunks must stay under 4 GiB.
constexpr std::int64_t largest_chunk_values = (1 << 29) - 1;
constexpr const char* view_group = "/XDMF/Frames";

/// A table under Steps whose rows are all alike.
struct FixedTable {
  const char* name;
  int columns;
  int value;
};

constexpr std::array<FixedTable, 5> fixed_tables{{{"PartOffsets", 1, 0},
                                                  {"NumberOfParts", 1, 1},
                                                  {"PointOffsets", 1, 0},
                                                  {"CellOffsets", 4, 0},
                                                  {"ConnectivityIdOffsets", 4, 0}}};

std::string constant_path(std::string_view section, std::size_t array) {
  return fmt::format("/XDMF/{}_{}", section, array);
}

/// That of the fields comes first.
std::array<std::string, 2> sections_of(bool is_volume) {
  return {is_volume ? "CellData" : "PointData", is_volume ? "PointData" : "CellData"};
}

H5::DataSet add_table(const H5::Group& group, const std::string& name, int columns = 1) {
  return hdf5::add_growing_dataset(group, name, ScalarType::int64, table_chunk_rows, columns);
}

void add_constants(const H5::Group& file, const std::string& section,
                   const std::vector<vtk::ArraySource>& arrays) {
  const H5::Group group = file.openGroup("VTKHDF/" + section);
  const H5::Group offsets = file.openGroup("VTKHDF/Steps/" + section + "Offsets");
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const std::string stored_as = vtk::free_name(group, arrays[i].name);
    add_table(offsets, stored_as);
    write_hdf_array(group, arrays[i]);
    group.link(stored_as, group, constant_path(section, i));
  }
}

void lay_out(const H5::Group& file, const SeriesContent& constants,
             const std::vector<std::string>& field_names) {
  hdf5::add_attribute(file, version_field, result_format_version);
  // Inside VTKHDF, field data would have to be repeated for every step.
  vtk::write_hdf_fields(file, constants.fields);
  add_table(file, checksum_table);
  hdf5::add_group(file, "XDMF");
  hdf5::add_group(file, view_group, false);
  const H5::Group root = constants.write_mesh(file);
  const H5::Group steps = hdf5::add_group(root, "Steps");
  hdf5::add_attribute(steps, "NSteps", std::int64_t{0});
  hdf5::add_growing_dataset(steps, "Values", ScalarType::float64, table_chunk_rows);
  for (const FixedTable& table : fixed_tables) {
    // PolyData has four lists of cells, and an UnstructuredGrid one.
    add_table(steps, table.name, constants.is_volume ? 1 : table.columns);
  }
  hdf5::add_group(steps, "PointDataOffsets");
  hdf5::add_group(steps, "CellDataOffsets");
  const std::string section = sections_of(constants.is_volume).front();
  const H5::Group offsets = steps.openGroup(section + "Offsets");
  const H5::Group data = root.openGroup(section);
  for (const std::string& name : field_names) {
    const std::string stored_as = vtk::free_name(data, name);
    const int columns = components_of(name);
    // A chunk is a frame, so each frame is one write and one read.
    const std::int64_t chunk_rows = std::clamp<std::int64_t>(
        static_cast<std::int64_t>(constants.field_rows()), 1, largest_chunk_values / columns);
    vtk::keep_name(
        hdf5::add_growing_dataset(data, stored_as, ScalarType::float64, chunk_rows, columns),
        stored_as, name);
    add_table(offsets, stored_as);
  }
  add_constants(file, "PointData", constants.point_arrays);
  add_constants(file, "CellData", constants.cell_arrays);
}

}  // namespace

/// Where the objects that grow have their headers. It is all that adding frames needs of HDF5.
struct HdfSeries::Layout {
  Layout() = default;

  explicit Layout(const H5::H5File& hdf)
      : field_rows(
            hdf5::rows_of(hdf.openDataSet(holds_volume(hdf) ? "VTKHDF/Types" : "VTKHDF/Points"))),
        views(hdf5::address_of(hdf.openGroup(view_group))) {
    const auto address_in = [](const H5::Group& group, const std::string& name) {
      return hdf5::address_of(group.openDataSet(name));
    };
    const std::int64_t field_count =
        hdf5::rows_of(hdf.openGroup("FieldData").openDataSet(names_field));
    const H5::Group group = hdf.openGroup("VTKHDF/Steps");
    steps = hdf5::address_of(group);
    times = address_in(group, "Values");
    for (const FixedTable& table : fixed_tables) {
      fixed.push_back(address_in(group, table.name));
    }
    for (const std::string& section : sections_of(holds_volume(hdf))) {
      const H5::Group tables = group.openGroup(section + "Offsets");
      for (const std::string& name : hdf5::names_in(tables)) {
        if (std::ssize(fields) < field_count) {
          fields.push_back(address_in(hdf, fmt::format("VTKHDF/{}/{}", section, name)));
        }
        offsets.push_back(address_in(tables, name));
      }
    }
    if (hdf.nameExists(checksum_table)) {
      checksums = address_in(hdf, checksum_table);
    }
  }

  friend auto members_of(Layout& layout) {
    auto& [rows, views, steps, times, checksums, fixed, fields, offsets] = layout;
    return std::tie(rows, views, steps, times, checksums, fixed, fields, offsets);
  }

  std::int64_t field_rows = 0;
  hdf5::Address views = hdf5::no_address;
  hdf5::Address steps = hdf5::no_address;
  hdf5::Address times = hdf5::no_address;
  hdf5::Address checksums = hdf5::no_address;
  /// In the order of `fixed_tables`.
  std::vector<hdf5::Address> fixed;
  std::vector<hdf5::Address> fields;
  /// Those of the fields come first, and then those of the constant arrays.
  std::vector<hdf5::Address> offsets;
};

struct HdfSeries::Survey {
  friend auto members_of(Survey& survey) {
    return std::tie(survey.layout, survey.held.frames, survey.held.run_id);
  }

  Layout layout;
  Held held;
};

/// All in the file that grows. It starts a replay, at no frame.
class HdfSeries::Frames {
 public:
  Frames(const fs::path& path, const Layout& layout, Mode mode, bool is_new)
      : file_(path, mode), field_rows_(layout.field_rows) {
    const bool has_checksums = layout.checksums != hdf5::no_address;
    file_.start_replay(is_new ? file_.stated_end() : hdf5::ViewGroup::origin(file_, layout.views));
    step_count_ = file_.attribute_value(layout.steps);
    file_.amend(step_count_, hdf5::encoded(0));
    // Each move of the names costs a sync. The files without checksums had no room at first.
    views_.emplace(file_, layout.views, std::max<std::int64_t>(std::ssize(layout.fields), 1),
                   has_checksums ? 255 : 0);
    times_.emplace(file_, layout.times);
    for (std::size_t i = 0; i < fixed_tables.size(); ++i) {
      tables_.push_back({{file_, layout.fixed[i]}, fixed_tables.at(i).value});
    }
    for (std::size_t i = 0; i < layout.offsets.size(); ++i) {
      // For the constant arrays, every step starts at row 0.
      const bool is_field = i < layout.fields.size();
      if (is_field) {
        fields_.emplace_back(file_, layout.fields[i]);
      }
      tables_.push_back({{file_, layout.offsets[i]}, 0, is_field ? field_rows_ : 0});
    }
    if (has_checksums) {
      checksums_.emplace(file_, layout.checksums);
    }
  }

  hdf5::Appender& file() { return file_; }
  std::size_t count() const { return count_; }

  void add(double time, const std::vector<std::span<const double>>& fields) {
    // Summing takes a quarter as long as writing.
    std::future<std::int64_t> summing =
        meanwhile([&] { return frame_checksum(time, fields); },
                  !fields.empty() && fields.front().size() > items_worth_a_thread);
    std::int64_t sum = 0;
    add_bytes(bytes_in(std::span<const double>(&time, 1)), fields, [&] {
      sum = summing.get();
      return bytes_in(std::span<const std::int64_t>(&sum, 1));
    });
  }

  /// The values stay as the file has them.
  void replay_up_to(std::size_t frames) {
    while (count() < frames) {
      add_bytes({}, std::vector<std::span<const double>>(fields_.size()),
                [] { return std::string_view(); });
    }
  }

 private:
  /// A dataset under Steps. Its row for frame i is `first + i * step` in every column.
  struct Table {
    hdf5::GrowingArray array;
    std::int64_t first = 0;
    std::int64_t step = 0;
  };

  void add_bytes(std::string_view time, const std::vector<std::span<const double>>& fields,
                 const std::function<std::string_view()>& sum) {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const std::string_view bytes = bytes_in(fields[i]);
      hdf5::Address values = fields_[i].append(field_rows_, bytes);
      if (values == hdf5::no_address) {
        // A frame beyond 4 GiB lies in pieces, so its view needs a copy.
        values = file_.allocate(field_rows_ * fields_[i].row_bytes());
        file_.put(values, bytes);
      }
      views_->add(values, field_rows_, fields_[i].columns());
    }
    for (auto& [array, first, step] : tables_) {
      const std::vector<std::int64_t> row(array.columns(), first + step * count_);
      array.append(1, bytes_in(std::span(row)));
    }
    if (checksums_) {
      checksums_->append(1, sum());
    }
    // Readers go by the count, or else by the times, so these change last.
    times_->append(1, time);
    file_.amend(step_count_, hdf5::encoded(++count_));
    file_.commit();
  }

  hdf5::Appender file_;
  std::int64_t field_rows_ = 0;
  std::int64_t count_ = 0;
  hdf5::Address step_count_ = hdf5::no_address;
  std::optional<hdf5::ViewGroup> views_;
  std::vector<hdf5::GrowingArray> fields_;
  std::vector<Table> tables_;
  std::optional<hdf5::GrowingArray> checksums_;
  std::optional<hdf5::GrowingArray> times_;
};

HdfSeries::HdfSeries(fs::path file, const SeriesContent& constants,
                     const std::vector<std::string>& field_names, std::size_t planned)
    : path_(std::move(file)) {
  vtk::writing_hdf(path_, [&] {
    replace_file(path_, [&](const fs::path& temporary) {
      hdf5::write_file(temporary,
                       [&](const H5::Group& root) { lay_out(root, constants, field_names); });
      const Layout layout = [&] {
        const hdf5::Turn turn;
        return Layout(hdf5::open_file(temporary));
      }();
      take_up(temporary, layout, 0, planned);
    });
  });
}

HdfSeries::HdfSeries(fs::path file, std::size_t synced, std::size_t planned)
    : path_(std::move(file)) {
  const Survey found = survey(path_, synced, planned);
  vtk::writing_hdf(path_, [&] { take_up(path_, found.layout, found.held.frames, planned); });
}

HdfSeries::~HdfSeries() = default;

HdfSeries::Held HdfSeries::held_in(const fs::path& file, std::size_t synced, std::size_t planned) {
  return survey(file, synced, planned).held;
}

// The replay trusts the layout's sizes, so the child tries it too.
HdfSeries::Survey HdfSeries::survey(const fs::path& file, std::size_t synced, std::size_t planned) {
  return hdf5::read_in_child(file, "no frame can be added to it", [&] {
    const H5::H5File hdf = hdf5::open_file(file, true);
    const Layout layout(hdf);
    Frames frames(file, layout, Mode::dry, false);
    const std::size_t sound = count_sound_frames(hdf, synced);
    const hdf5::Address stated_end = frames.file().stated_end();
    const auto length = static_cast<hdf5::Address>(fs::file_size(file));
    // A run leaves the stated end at that of a frame, written or planned.
    bool is_cut_short = false;
    while (frames.file().end() < stated_end &&
           (frames.file().end() < length || frames.count() < planned)) {
      IsolatedChild::allow_seconds(1e-3 * static_cast<double>(1 + layout.offsets.size()));
      frames.replay_up_to(frames.count() + 1);
      is_cut_short |= frames.count() <= std::min(sound, synced) && frames.file().end() > length;
    }
    if (is_cut_short || frames.file().end() != stated_end || frames.count() < sound) {
      throw hdf5::Error("it is damaged, or another program has changed it");
    }
    return Survey{layout, {sound, run_id_in(vtk::read_hdf_fields(hdf))}};
  });
}

std::size_t HdfSeries::frame_count() const {
  return frames_->count();
}

void HdfSeries::append(double time, const std::vector<std::span<const double>>& fields) {
  vtk::writing_hdf(path_, [&] { frames_->add(time, fields); });
}

std::string HdfSeries::point_array_path(std::size_t array) {
  return constant_path("PointData", array);
}

std::string HdfSeries::cell_array_path(std::size_t array) {
  return constant_path("CellData", array);
}

std::string HdfSeries::field_path(std::size_t field, std::size_t frame) {
  return fmt::format("{}/{}", view_group, hdf5::ViewGroup::name(frame, field));
}

void HdfSeries::take_up(const fs::path& file, const Layout& layout, std::size_t kept,
                        std::size_t planned) {
  const bool is_new = file != path_;
  Frames plan(file, layout, Mode::dry, is_new);
  plan.replay_up_to(planned);
  frames_ = std::make_unique<Frames>(file, layout, Mode::mending, is_new);
  frames_->replay_up_to(kept);
  frames_->file().go_live(plan.file().end());
}

}  // namespace surfheat
