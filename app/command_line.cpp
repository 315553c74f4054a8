// The only file that knows CLI11, which is slow to compile.

#include "app/command_line.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <surfheat/surfheat.hpp>

#include "app/sweep_command.hpp"
#include "core/number_lists.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

using Text = const std::string&;

/// Of whichever command is given. The library checks what the values mean.
struct Arguments {
  /// The paths, in their order.
  std::array<fs::path, 3> paths;
  std::vector<std::string> overrides;
  bool quiet = false;
  bool as_json = false;
  std::optional<std::string> backend;
  std::optional<int> threads;

  SweepOptions runs{.run = {.uses_config_folder = true}};
  ConvertOptions convert;
  RenderOptions render;
  SampleOptions sample;
  CompareOptions compare;
  SmoothOptions smooth;
};

// Each of these gives nothing for a text that is no such value.

std::optional<double> parse_finite(std::string_view text) {
  const auto numbers = parse_numbers<double, 1>(text, "");
  return numbers ? std::optional(numbers->front()) : std::nullopt;
}

std::optional<double> parse_join_tolerance(std::string_view text) {
  const std::optional<double> length = parse_finite(text);
  return lower_case(text) == "off" ? -1 : (length >= 0.0 ? length : std::nullopt);
}

std::optional<std::string> parse_backend(std::string_view text) {
  const std::string word = lower_case(text);
  return word == "auto" || word == "cuda" || word == "cpu" ? std::optional(word) : std::nullopt;
}

std::optional<int> parse_threads(std::string_view text) {
  const std::optional<int> count = parse_whole_text<int>(text);
  return count >= 1 && count <= 1024 ? count : std::nullopt;
}

/// A whole number, with or without a point and zeros after it; or else a segment's name.
std::variant<std::int64_t, std::string> parse_label(std::string_view text) {
  const std::size_t last = text.find_last_not_of('0');
  const bool has_point = last != std::string_view::npos && text[last] == '.';
  if (const auto number = parse_whole_text<std::int64_t>(has_point ? text.substr(0, last) : text)) {
    return *number;
  }
  return std::string(text);
}

[[noreturn]] void refuse(Text flag, Text expected, Text given) {
  throw BadInput(fmt::format("{}: expected {}, not \"{}\"", flag, expected, given));
}

/// An option whose text `parse` turns into `target`, or refuses as not `expected`.
template <class Parsed, class Parse>
void add_parsed(CLI::App& command, Text flag, Text placeholder, std::optional<Parsed>& target,
                Parse parse, Text expected, Text help) {
  const auto store = [=, &target](Text text) {
    target = parse(text);
    if (!target) {
      refuse(flag, expected, text);
    }
  };
  command.add_option_function<std::string>(flag, store, help)->type_name(placeholder);
}

void add_path(CLI::App& command, Text name, fs::path& path, Text help) {
  command.add_option_function<std::string>(
             name, [&path](Text text) { path = text; }, help)
      ->required()
      ->type_name("");
}

/// An option whose text is taken as it is: a word, a name or a path.
template <class Target>
void add_text(CLI::App& command, Text flag, Text placeholder, Target& target, Text help) {
  const auto store = [&target](Text text) {
    if constexpr (std::is_same_v<Target, std::optional<std::string>>) {
      target = text;
    } else {
      target = fs::path(text);
    }
  };
  command.add_option_function<std::string>(flag, store, help)->type_name(placeholder);
}

void add_common(CLI::App& command, Arguments& options) {
  command.add_flag_callback(
      "-q,--quiet", [&] { options.quiet = true; }, "Print only warnings and errors");
  add_parsed(command, "--backend", "auto|cuda|cpu", options.backend, parse_backend,
             "auto, cuda or cpu", "Where to compute; auto takes the one that will finish first");
  add_parsed(command, "--threads", "N", options.threads, parse_threads, "a count from 1 to 1024",
             "CPU threads; by default, the cores that the process may use");
}

void add_coordinates(CLI::App& command, std::optional<std::string>& target) {
  add_text(command, "--coordinates", "scanner|tkr", target,
           "Whether a FreeSurfer surface's c_ras is added already, or not yet");
}

void add_overrides(CLI::App& command, Arguments& arguments) {
  command.add_option("--set", arguments.overrides, "Replace a setting of the config; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

CLI::App* add_run(CLI::App& program, Arguments& arguments) {
  RunOptions& options = arguments.runs.run;
  CLI::App* run = program.add_subcommand("run", "Simulate the heat flow that a config describes");
  run->footer("Example:\n  surfheat run liver.toml --set time.end=120 --output out/long");
  add_path(*run, "CONFIG", arguments.paths[0],
           "A TOML file; `surfheat init` prints one to start from");
  run->add_option_function<std::string>(
         "-o,--output", [&](Text text) { options.output = text; }, "The folder for the result")
      ->type_name("DIR");
  add_overrides(*run, arguments);
  run->add_flag("--check", arguments.runs.check,
                "Check everything and print the plan; write nothing");
  run->add_flag("--resume", options.resume,
                "Go on from the result in the folder, or to a later time.end; with none, start");
  run->add_flag("--overwrite", options.overwrite,
                "Replace a result that is unfinished, or of another config");
  return run;
}

CLI::App* add_sweep(CLI::App& program, Arguments& arguments) {
  SweepOptions& options = arguments.runs;
  CLI::App* sweep = program.add_subcommand("sweep", "Run every case of a config's [sweep]");
  sweep->footer(
      "In the config:\n  [sweep]\n  \"material.conductivity\" = [0.4, 0.5, 0.6]\n"
      "  cases = \"subjects.csv\"   # a row per case, a column per key, and name\n"
      "A pattern in geometry.file, such as \"masks/*.nii.gz\", gives a case for each match.\n\n"
      "Examples:\n  surfheat sweep liver.toml --output out/study\n"
      "  mpirun -n 4 --bind-to none surfheat sweep liver.toml --output out/study --resume");
  add_path(*sweep, "CONFIG", arguments.paths[0], "A TOML file");
  add_text(*sweep, "-o,--output", "DIR", options.run.output,
           "The folder for sweep.csv, and for a folder per case");
  sweep->add_option("--set", arguments.overrides, "Replace a setting in every case; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  sweep->add_flag("--resume", options.run.resume, "Run only the cases that are not complete");
  sweep->add_flag("--overwrite", options.run.overwrite,
                  "Replace a sweep that is unfinished, or of another config");
  sweep->add_flag("--check", options.check, "Check and list the cases; write nothing");
  return sweep;
}

void add_fit(CLI::App& program, Arguments& arguments) {
  RunOptions& options = arguments.runs.run;
  CLI::App* fit = program.add_subcommand("fit", "Fit a config's parameters to its measured curves");
  fit->footer(
      "In the config:\n  [parameters]\n  k = 0.5\n  [fit]\n  k = [0.1, 2]   # its bounds\n\n"
      "Example:\n  surfheat fit configs/photobleaching.toml --output out/frap");
  add_path(*fit, "CONFIG", arguments.paths[0], "A TOML file with [measured] and [fit]");
  add_text(*fit, "-o,--output", "DIR", options.output,
           "The folder for the best run, fit.json and fit.svg");
  add_overrides(*fit, arguments);
  fit->add_flag("--overwrite", options.overwrite,
                "Replace a result that is unfinished, or of another config");
  // So that it is refused with its cause.
  fit->add_flag("--resume", options.resume)->group("");
}

void add_mask_options(CLI::App& convert, SurfaceOptions& options) {
  const auto store_labels = [&](const std::vector<std::string>& labels) {
    for (Text label : labels) {
      options.labels.push_back(parse_label(label));
    }
  };
  convert
      .add_option_function<std::vector<std::string>>(
          "--label", store_labels, "A mask's label or segment name; several give their union")
      ->type_name("L")
      ->allow_extra_args(false);
  add_parsed(convert, "--threshold", "T", options.threshold, parse_finite, "a number",
             "Take an image's voxels at or above this");
  convert.add_flag_callback(
      "--no-smooth", [&] { options.smooth = false; }, "Keep a mask's staircase");
  convert.add_flag_callback(
      "--open", [&] { options.open = true; },
      "Leave the surface open where the image's border cuts it");
  add_parsed(
      convert, "--spacing", "X,Y,Z", options.spacing,
      [](Text text) { return parse_numbers<double, 3>(text, ","); },
      "three positive numbers, such as 0.2,0.2,1", "An image's voxel size");
}

CLI::App* add_convert(CLI::App& program, Arguments& arguments) {
  ConvertOptions& options = arguments.convert;
  CLI::App* convert =
      program.add_subcommand("convert", "Make a mesh of a mask, a mesh or a result's frame");
  convert->footer(
      "Masks:  .nii .nii.gz .hdr .nrrd .nhdr .seg.nrrd .mha .mhd .mgh .mgz .tif .vti .vtk .mrc\n"
      "        .mnc .gipl .dcm, a folder of DICOM, PNG or TIFF slices\n"
      "Meshes: .stl .obj .ply .off .vtk .vtp .vtu .pvtu .vtm .vtkhdf .msh .msh22 .gii, "
      "FreeSurfer's "
      "lh.pial\n\n"
      "Examples:\n  surfheat convert labels.nii.gz liver.stl --label 5 --largest\n"
      "  surfheat convert labels.nii.gz 'organs/{label}.stl' --each-label --max-triangles 20000");
  add_path(*convert, "INPUT", arguments.paths[0], "A mask, a mesh or a result");
  add_path(*convert, "OUTPUT", arguments.paths[1],
           "A mesh, in the format that its extension names");
  add_mask_options(*convert, options);
  convert->add_flag("--each-label", options.each_label,
                    "A mesh for each label; its name or number replaces {label} in OUTPUT");
  add_text(*convert, "--group", "NAME", options.group, "Take only this group of a mesh");
  convert->add_flag("--largest", options.largest, "Keep only the part of greatest area");
  add_parsed(*convert, "--max-edge", "H", options.max_edge, parse_finite, "a positive length",
             "Refine until no edge is longer");
  add_parsed(*convert, "--max-triangles", "N", options.max_triangles, parse_whole_text<int>,
             "a positive whole number", "Decimate until no more triangles are left");
  add_parsed(*convert, "--join-tolerance", "D", options.join_tolerance, parse_join_tolerance,
             "a length, or off", "In reshaping a mesh, vertices this close are one");
  add_text(*convert, "--space", "lps|ras", options.space,
           "The space to put a mask's surface in, or that a mesh is in");
  add_text(*convert, "--unit", "U", options.unit,
           "What the coordinates measure; it never rescales them");
  add_parsed(*convert, "--time", "T", options.time, parse_finite, "a number of seconds",
             "A result's frame, in seconds; by default the last");
  convert->add_flag("--ascii", options.ascii, "Write text, where the format has both forms");
  add_coordinates(*convert, options.coordinates);
  add_text(*convert, "--field", "NAME", options.field,
           "What a result gives to .func.gii .shape.gii .mgh .mgz .csv .npy; by default the first");
  add_text(*convert, "--surface", "FILE", options.surface,
           "For those: the mesh that the run read, if it is asked for");
  return convert;
}

CLI::App* add_render(CLI::App& program, Arguments& arguments) {
  RenderOptions& options = arguments.render;
  CLI::App* render = program.add_subcommand("render", "Draw a result as a picture or a film");
  render->footer(
      "Examples:\n  surfheat render out/liver liver.png --time 60 --view anterior\n"
      "  surfheat render out/liver liver.gif --range 37,50 --colormap viridis");
  add_path(*render, "RESULT", arguments.paths[0],
           "A result's folder, or its .vtkhdf, .xdmf or .pvd");
  add_path(*render, "OUTPUT", arguments.paths[1], ".png for one frame, or .gif for all");
  add_parsed(*render, "--time", "T", options.time, parse_finite, "a number of seconds",
             "The frame, in seconds; by default the last");
  add_parsed(*render, "--frame", "N", options.frame, parse_whole_text<long>, "a whole number",
             "The frame, counted from 0; -1 is the last");
  add_text(*render, "--field", "NAME", options.field, "Any point array; by default the first");
  add_text(*render, "--slice", "AXIS=AT", options.slice,
           "A solid's inside, on a plane such as z=12.5; z alone is the middle");
  add_text(*render, "--view", "V", options.view,
           "From +x to -z, iso, a side such as anterior, or AZIMUTH,ELEVATION in degrees");
  add_parsed(
      *render, "--size", "WxH", options.size,
      [](Text text) { return parse_numbers<int, 2>(text, "xX,"); },
      "two sides from 64 to 8192, such as 1920x1080", "The picture's size in pixels");
  add_parsed(
      *render, "--range", "LOW,HIGH", options.range,
      [](Text text) { return parse_numbers<double, 2>(text, ",:"); },
      "two rising numbers, such as 37,50", "The colour bar's ends; by default the values'");
  add_text(*render, "--colormap,--colour-map", "NAME", options.colormap,
           "inferno, viridis, magma, plasma, coolwarm or grey; NAME_r is reversed");
  add_text(*render, "--background", "C", options.background,
           "white, black, transparent or #RRGGBB");
  add_text(*render, "--title", "TEXT", options.title, "Words to stand before the time");
  add_parsed(*render, "--fps", "N", options.fps, parse_finite, "a rate from 0.01 to 50",
             "A GIF's frames a second; by default 10");
  return render;
}

CLI::App* add_sample(CLI::App& program, Arguments& arguments) {
  SampleOptions& options = arguments.sample;
  CLI::App* sample =
      program.add_subcommand("sample", "Take a result's values on an image's grid, or at points");
  sample->footer(
      "Examples:\n  surfheat sample out/liver heat.nii.gz --like scan.nii.gz\n"
      "  surfheat sample out/liver sensors.csv --points sensors.mrk.json --time 60");
  add_path(*sample, "RESULT", arguments.paths[0],
           "A result's folder, or its .vtkhdf, .xdmf or .pvd");
  add_path(*sample, "OUTPUT", arguments.paths[1], ".nii, .nii.gz or .nrrd; with --points, .csv");
  add_text(*sample, "--like", "IMAGE", options.like, "The scan whose grid the output takes");
  add_parsed(*sample, "--band", "W", options.band, parse_finite, "a positive length",
             "How far from the surface voxels get a value; by default half a voxel's diagonal");
  add_parsed(
      *sample, "--fill", "V", options.fill,
      [](Text text) { return parse_whole_text<double>(trimmed(text)); }, "a number or nan",
      "The value of the other voxels; by default -9999 in NIfTI, and NaN in NRRD");
  add_text(*sample, "--points", "FILE", options.points, "A CSV, or 3D Slicer's .fcsv or .mrk.json");
  add_text(*sample, "--space", "lps|ras", options.space,
           "The space of a CSV's points; by default they are in the result's coordinates");
  add_text(*sample, "--result-space", "lps|ras", options.result_space,
           "The space of a result that does not tell");
  add_coordinates(*sample, options.coordinates);
  add_parsed(*sample, "--time", "T", options.time, parse_finite, "a number of seconds",
             "The frame, in seconds; by default the last");
  add_text(*sample, "--field", "NAME", options.field, "The field; by default the first");
  return sample;
}

CLI::App* add_compare(CLI::App& program, Arguments& arguments) {
  CompareOptions& options = arguments.compare;
  CLI::App* compare =
      program.add_subcommand("compare", "Measure the difference A - B between two results");
  compare->footer("Example:\n  surfheat compare out/coarse out/fine --output out/difference");
  add_path(*compare, "A", arguments.paths[0], "A result; the difference is taken at its vertices");
  add_path(*compare, "B", arguments.paths[1], "A result on the same surface, with any mesh");
  compare->add_flag("--json", arguments.as_json, "Print JSON");
  add_text(*compare, "--field", "NAME", options.field, "The field; by default the first");
  add_parsed(*compare, "--time", "T", options.time, parse_finite, "a number of seconds",
             "Compare only this frame");
  add_parsed(*compare, "--max-distance", "D", options.max_distance, parse_finite,
             "a positive length", "Leave out the vertices of A that are farther from B");
  add_coordinates(*compare, options.coordinates);
  add_text(*compare, "-o,--output", "DIR", options.output, "Write the difference as a result");
  add_text(*compare, "--picture", "FILE", options.picture,
           "Draw A, B and the difference at the last frame, as a PNG");
  add_text(*compare, "--view", "V", options.view, "The picture's view, as for `surfheat render`");
  return compare;
}

CLI::App* add_smooth(CLI::App& program, Arguments& arguments) {
  SmoothOptions& options = arguments.smooth;
  CLI::App* smooth =
      program.add_subcommand("smooth", "Smooth every column of per-vertex data along a surface");
  smooth->footer(
      "Data: GIFTI (.gii), CIFTI (.dscalar.nii .dtseries.nii), MGH (.mgh .mgz), NIfTI (.nii),\n"
      "      text (.csv .tsv .txt), FreeSurfer curv\n\n"
      "Examples:\n"
      "  surfheat smooth lh.midthickness.surf.gii bold.func.gii smooth.func.gii --fwhm 6\n"
      "  surfheat smooth lh.white lh.thickness lh.thickness.fwhm10 --fwhm 10 --roi "
      "lh.cortex.label");
  add_path(*smooth, "SURFACE", arguments.paths[0], "The mesh that distances are measured on");
  add_path(*smooth, "DATA", arguments.paths[1], "Columns with a value for each of its vertices");
  add_path(*smooth, "OUTPUT", arguments.paths[2], "The smoothed data, in the format that it names");
  add_parsed(*smooth, "--fwhm", "W", options.fwhm, parse_finite, "a length of 0 or more",
             "The Gaussian's full width at half maximum, in the surface's unit");
  add_parsed(*smooth, "--sigma", "S", options.sigma, parse_finite, "a length of 0 or more",
             "Or its standard deviation");
  add_text(*smooth, "--roi", "FILE", options.roi,
           "Smooth only where this column is above 0, or within a FreeSurfer .label");
  return smooth;
}

void add_view_factors(CLI::App& program, Arguments& arguments) {
  CLI::App* views =
      program.add_subcommand("view-factors", "Print the view factors between a config's regions");
  views->footer("Example:\n  surfheat view-factors furnace.toml --json");
  add_path(*views, "CONFIG", arguments.paths[0], "A TOML file with a condition of radiation");
  add_overrides(*views, arguments);
  views->add_flag("--json", arguments.as_json, "Print JSON");
}

/// Newer releases of CLI11 refill a footer as prose, which would break the examples' lines.
void keep_footers_as_written(auto& formatter) {
  if constexpr (requires { formatter.enable_footer_formatting(false); }) {
    formatter.enable_footer_formatting(false);
  }
}

/// False if the arguments asked only for help or the version.
bool parse(CLI::App& program, int argc, const char* const* argv) {
  try {
    program.parse(argc, argv);
    return true;
  } catch (const CLI::Success& request) {
    program.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = program.get_subcommands();
    if (!chosen.empty()) {
      throw BadInput(
          fmt::format("{}; see `surfheat {} --help`", error.what(), chosen[0]->get_name()));
    }
    const std::vector<std::string> rest = program.remaining();
    throw BadInput(fmt::format("{}\n\n{}",
                               rest.empty() ? error.what() : rest[0] + " is not a command",
                               trimmed(program.help())));
  }
}

Case case_of(const Arguments& arguments) {
  Case problem = Case::from_file(arguments.paths[0]);
  for (const std::string& assignment : arguments.overrides) {
    problem.set(assignment);
  }
  return problem;
}

void execute(Text command, Arguments& arguments, Console& console) {
  const auto& [first, second, third] = arguments.paths;
  const auto print = [&](const Report& report) {
    print_data(arguments.as_json ? report.json : report.text);
  };
  if (command == "run" && arguments.runs.check) {
    print_data(check(case_of(arguments), arguments.runs.run, console) + '\n');
  } else if (command == "run") {
    run(case_of(arguments), arguments.runs.run, console);
  } else if (command == "sweep") {
    sweep_command(case_of(arguments), arguments.runs, console);
  } else if (command == "fit") {
    print(fit(case_of(arguments), arguments.runs.run, console).report);
  } else if (command == "convert") {
    convert(first, second, arguments.convert, console);
  } else if (command == "render") {
    arguments.render.output = second;
    render(Result(first), arguments.render, console);
  } else if (command == "sample") {
    arguments.sample.output = second;
    sample(Result(first), arguments.sample, console);
  } else if (command == "compare") {
    print(compare(Result(first), Result(second), arguments.compare, console));
  } else if (command == "smooth") {
    smooth(first, second, third, arguments.smooth, console);
  } else if (command == "view-factors") {
    print(view_factors(case_of(arguments), console));
  } else if (command == "info") {
    print(info(first, console));
  } else if (command == "init") {
    print_data(init(first, console));
  } else {
    phantom(first, console);
  }
}

}  // namespace

void run_command_line(int argc, const char* const* argv, Console& console) {
  CLI::App program("Heat flow on surfaces from masks and meshes, on the GPU or the CPU.",
                   "surfheat");
  program.require_subcommand(1);
  keep_footers_as_written(*program.get_formatter());
  program.footer(
      "Example:\n  surfheat phantom kidney.nii.gz\n  surfheat init kidney.nii.gz > kidney.toml\n"
      "  surfheat run kidney.toml");
  program.set_version_flag("--version", fmt::format("surfheat {} ({})", version(),
                                                    has_cuda() ? "with CUDA" : "CPU only"));
  Arguments arguments;
  add_run(program, arguments);
  const CLI::App* sweep = add_sweep(program, arguments);
  add_fit(program, arguments);
  add_convert(program, arguments);
  add_render(program, arguments);
  add_sample(program, arguments);
  add_compare(program, arguments);
  add_smooth(program, arguments);
  add_view_factors(program, arguments);

  fs::path& file = arguments.paths[0];
  CLI::App* info = program.add_subcommand("info", "Describe a mask, a mesh or a result");
  add_path(*info, "FILE", file, "A mask, a mesh or a result");
  info->add_flag("--json", arguments.as_json, "Print JSON");
  info->footer("Example:\n  surfheat info labels.nii.gz");
  CLI::App* init = program.add_subcommand("init", "Print a commented config to start from");
  add_path(*init, "GEOMETRY", file, "A mask or a mesh");
  init->footer("Example:\n  surfheat init labels.nii.gz > liver.toml");
  CLI::App* phantom = program.add_subcommand("phantom", "Write the demo's kidney-shaped mask");
  add_path(*phantom, "OUTPUT", file, "A NIfTI, NRRD or MetaImage file");
  phantom->footer("Example:\n  surfheat phantom kidney.nii.gz");

  add_common(program, arguments);
  for (CLI::App* command : program.get_subcommands({})) {
    add_common(*command, arguments);
  }
  try {
    if (!parse(program, argc, argv)) {
      return;
    }
  } catch (const BadInput& error) {
    if (sweep->parsed()) {
      report_usage_once(error, console);
    }
    throw;
  }
  console.set_quiet(arguments.quiet);
  console.backend = arguments.backend.value_or("");
  console.threads = arguments.threads.value_or(0);
  execute(program.get_subcommands().front()->get_name(), arguments, console);
}

}  // namespace surfheat
