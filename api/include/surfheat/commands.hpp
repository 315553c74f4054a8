#pragma once

// The program's commands, as functions. An option is the flag of the same name in docs/commands.md.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <surfheat/case.hpp>
#include <surfheat/result.hpp>
#include <variant>
#include <vector>

namespace surfheat {

/// Whether this build can use a GPU.
SURFHEAT_API bool has_cuda();

/// A result stays in memory unless one of the first two is given.
struct RunOptions {
  std::optional<std::filesystem::path> output;
  /// Without `output`, write to the config's output.directory, as the program does.
  bool uses_config_folder = false;
  bool resume = false;
  bool overwrite = false;
};

SURFHEAT_API Result run(const Case& problem, const RunOptions& options, Context& context);

/// `run --check`: checks everything, writes nothing, and returns the plan.
SURFHEAT_API std::string check(const Case& problem, const RunOptions& options, Context& context);

struct SweepOptions {
  /// Its folder holds sweep.csv, and a folder for each case.
  RunOptions run;
  bool check = false;
  /// Whether a sweep in memory keeps each case's frames, beside its row.
  bool keeps_results = false;
};

struct SweepCase {
  std::string name;
  /// "complete" or "failed", or after a check "valid".
  std::string status;
  /// For each swept key, as text. Empty where it keeps the config's own.
  std::vector<std::string> settings;
  /// Of a complete case: the last row of its history.
  std::vector<std::string> columns;
  std::vector<double> numbers;
  std::optional<double> misfit;
  std::string error;
  std::optional<Result> result;
};

struct SweepResult {
  std::vector<std::string> keys;
  std::vector<SweepCase> cases;
  /// The text of sweep.csv, and that file if it was written.
  std::string table;
  std::filesystem::path table_file;
};

/// A case that fails does not end it.
SURFHEAT_API SweepResult sweep(const Case& problem, const SweepOptions& options, Context& context);

/// A mask, a mesh or a result: in a file, or in memory.
using Input = std::variant<std::filesystem::path, VoxelImage, SurfaceMesh, Result>;

/// How an Input becomes a surface.
struct SurfaceOptions {
  /// Numbers, or segments' names.
  std::vector<std::variant<std::int64_t, std::string>> labels;
  std::optional<double> threshold;
  std::optional<bool> smooth;
  std::optional<bool> open;
  std::optional<std::array<double, 3>> spacing;
  std::optional<std::string> group;
  bool largest = false;
  std::optional<double> max_edge;
  std::optional<int> max_triangles;
  /// A negative one joins nothing.
  std::optional<double> join_tolerance;
  std::optional<std::string> unit;
  std::optional<std::string> space;
  std::optional<std::string> coordinates;
  /// A result's frame.
  std::optional<double> time;
};

SURFHEAT_API SurfaceMesh read_surface(const Input& input, const SurfaceOptions& options,
                                      Context& context);

struct ConvertOptions : SurfaceOptions {
  bool each_label = false;
  bool ascii = false;
  /// For a result that goes to per-vertex data.
  std::optional<std::string> field;
  std::optional<std::filesystem::path> surface;
};

/// Returns the files that it wrote.
SURFHEAT_API std::vector<std::filesystem::path> convert(const Input& input,
                                                        const std::filesystem::path& output,
                                                        const ConvertOptions& options,
                                                        Context& context);

struct RenderOptions {
  /// A .png or a .gif.
  std::optional<std::filesystem::path> output;
  std::optional<double> time;
  /// From 0; or from -1, the last, backward.
  std::optional<std::int64_t> frame;
  std::optional<std::string> field;
  std::optional<std::string> view;
  std::optional<std::array<int, 2>> size;
  std::optional<std::array<double, 2>> range;
  std::optional<std::string> colormap;
  std::optional<std::string> background;
  std::optional<std::string> title;
  std::optional<double> fps;
  /// For a solid: a plane such as "z=12.5", or "z" for the middle one.
  std::optional<std::string> slice;
};

/// Without an `output`, it returns the bytes of a PNG.
SURFHEAT_API std::string render(const Result& result, const RenderOptions& options,
                                Context& context);

struct SampleOptions {
  std::optional<std::filesystem::path> output;
  /// Exactly one of the two. Points in memory have three coordinates a row.
  std::variant<std::monostate, std::filesystem::path, VoxelImage> like;
  std::variant<std::monostate, std::filesystem::path, Array> points;
  std::optional<std::string> field;
  std::optional<double> time;
  std::optional<double> band;
  std::optional<double> fill;
  std::optional<std::string> space;
  std::optional<std::string> result_space;
  std::optional<std::string> coordinates;
};

struct SampledValues {
  /// At points: a number or a row for each, and its distance from the surface.
  Array values;
  Array distances;
  /// On an image, unless they went to an `output`. They are indexed [k][j][i].
  NdArray<float> voxels;
};

SURFHEAT_API SampledValues sample(const Result& result, const SampleOptions& options,
                                  Context& context);

/// What a command has found, for a person and for a program.
struct Report {
  std::string text;
  std::string json;
};

struct CompareOptions {
  std::optional<std::string> field;
  std::optional<double> time;
  std::optional<double> max_distance;
  std::optional<std::string> coordinates;
  std::optional<std::filesystem::path> output;
  std::optional<std::filesystem::path> picture;
  std::optional<std::string> view;
};

/// The difference is a - b, on the mesh of `a`.
SURFHEAT_API Report compare(const Result& a, const Result& b, const CompareOptions& options,
                            Context& context);

/// Between the config's regions, from the sides that radiate.
SURFHEAT_API Report view_factors(const Case& problem, Context& context);

/// `surfheat smooth`, from file to file. SurfaceMesh::smooth takes arrays.
SURFHEAT_API void smooth(const std::filesystem::path& surface, const std::filesystem::path& data,
                         const std::filesystem::path& output, const SmoothOptions& options,
                         Context& context);

SURFHEAT_API Report info(const Input& input, Context& context);

/// `surfheat init`: a commented config to start from.
SURFHEAT_API std::string init(const std::filesystem::path& geometry, Context& context);

/// `surfheat phantom`: writes the mask of the examples.
SURFHEAT_API void phantom(const std::filesystem::path& output, Context& context);

}  // namespace surfheat
