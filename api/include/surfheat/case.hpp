#pragma once

// A problem, and a run of it that hands over each frame as it comes.

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <surfheat/data.hpp>
#include <variant>
#include <vector>

namespace surfheat {

/// What a setting may be given in memory: an array for a list, a table, a region, or a value at
/// each vertex or triangle; a surface or an image for geometry.file; an image for an `image`.
using CaseData = std::variant<Array, SurfaceMesh, VoxelImage>;

/// A problem, in the words of a config file. Nothing is read or checked until it is run.
class SURFHEAT_API Case {
 public:
  /// Its paths are relative to the file.
  static Case from_file(std::filesystem::path file);
  /// Its paths are relative to the working directory.
  static Case from_text(std::string toml);
  /// The same from a JSON object of a config's shape, such as "config" in summary.json. In it,
  /// {"$data": i} stands for `data[i]`.
  static Case from_json(std::string_view json, const std::vector<CaseData>& data = {});

  /// Copies are cheap, and a change to one leaves the others as they were.
  Case(const Case&) = default;
  Case& operator=(const Case&) = default;

  /// As `--set KEY=VALUE`: the value is TOML, or else plain text.
  Case& set(std::string_view key, std::string_view value);
  Case& set(std::string_view key, double value);
  /// The whole of "KEY=VALUE".
  Case& set(std::string_view assignment);
  /// The same for a path or a name, which is text even where it looks like a number or a list.
  Case& set_text(std::string_view key, std::string_view text);
  /// The same for a value as in `from_json`.
  Case& set_json(std::string_view key, std::string_view json,
                 const std::vector<CaseData>& data = {});
  Case& set_data(std::string_view key, const CaseData& data);

  struct Source;
  const Source& source() const { return *source_; }

 private:
  explicit Case(Source source);

  std::shared_ptr<const Source> source_;
};

enum class Severity {
  /// A choice that was made for the user, such as the device.
  note,
  /// Something that may make the result other than the user expects.
  warning,
};

using MessageHandler = std::function<void(Severity, const std::string& message)>;

/// The state at one saved time. It lives only during the call that hands it over.
class SURFHEAT_API Snapshot {
 public:
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  /// In seconds.
  double time() const;

  /// One of Run::field_names(): a value for each of Run::points(), or for "heat_flux" three. It is
  /// NaN at a point that no triangle uses. By default the first. Throws BadInput for another name.
  std::vector<double> field(std::string_view name = {}) const;

  /// One of Run::history_columns(), such as "max". Throws BadInput for another name.
  double history(std::string_view column) const;

  /// The surface with every field, in the mesh format that the extension names. The file is
  /// replaced whole or not at all. Throws BadInput for an unknown extension.
  void write(const std::filesystem::path& file) const;

 private:
  friend class Run;
  struct State;
  explicit Snapshot(const State& state) : state_(state) {}

  const State& state_;
};

/// One simulation. It keeps its frames nowhere: of [output], it follows only which fields to make.
/// The function `run` keeps them, in memory or in a folder.
class SURFHEAT_API Run {
 public:
  /// Reads the files, makes the surface, and loads the problem on its device. Throws BadInput.
  /// Without a handler, warnings go to standard error, and notes nowhere.
  explicit Run(const Case& problem, MessageHandler on_message = {});
  ~Run();
  /// What was moved from may only be assigned to or destroyed.
  Run(Run&& other) noexcept;
  Run& operator=(Run&& other) noexcept;

  /// In the geometry's unit and space, and in a mesh file's own order.
  std::vector<std::array<double, 3>> points() const;
  /// Indices of points, from 0.
  std::vector<std::array<std::int32_t, 3>> triangles() const;
  /// The area that each point stands for, in the unit squared: the weights of an integral.
  std::vector<double> vertex_areas() const;
  double metres_per_unit() const;

  /// "temperature" if there is one, the species, and those that [output] asks for.
  std::vector<std::string> field_names() const;
  /// Those of history.csv.
  std::vector<std::string> history_columns() const;

  /// Runs to the end, and calls `on_frame` on this thread at each saved time. An exception from it
  /// ends the run, and comes out of this call as it is. A second call throws std::logic_error.
  void simulate(const std::function<void(const Snapshot&)>& on_frame);

 private:
  friend class Snapshot;
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace surfheat
