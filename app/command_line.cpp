// The only file that knows CLI11, which is slow to compile.

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "app/commands.hpp"
#include "app/compare/compare_command.hpp"
#include "app/convert_columns.hpp"
#include "app/cores.hpp"
#include "app/option_values.hpp"
#include "app/render/render_command.hpp"
#include "app/sample/sample_command.hpp"
#include "app/smooth/smooth_command.hpp"
#include "app/sweep/sweep_command.hpp"
#include "app/version.hpp"
#include "kernels/device.hpp"
#include "kernels/parallel.hpp"
#include "mesh/input_error.hpp"
#include "mesh/words.hpp"

namespace surfheat {
namespace {

using Text = const std::string&;

struct CommonOptions {
  bool quiet = false;
  std::optional<std::string> backend;
  std::optional<int> threads;
};

[[noreturn]] void refuse(Text flag, Text expected, Text given) {
  throw InputError(fmt::format("{}: expected {}, not \"{}\"", flag, expected, given));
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

void add_path(CLI::App& command, Text name, std::filesystem::path& path, Text help) {
  command.add_option_function<std::string>(
             name, [&path](Text text) { path = text; }, help)
      ->required()
      ->type_name("");
}

/// An option whose text is taken as it is: a name or a path.
template <class Target>
void add_text(CLI::App& command, Text flag, Text placeholder, std::optional<Target>& target,
              Text help) {
  command.add_option_function<std::string>(
             flag, [&target](Text text) { target = text; }, help)
      ->type_name(placeholder);
}

void add_common(CLI::App& command, CommonOptions& options) {
  command.add_flag_callback(
      "-q,--quiet", [&] { options.quiet = true; }, "Print only warnings and errors");
  add_parsed(command, "--backend", "auto|cuda|cpu", options.backend, parse_backend,
             "auto, cuda or cpu", "Where to compute; auto takes the GPU if there is one");
  add_parsed(command, "--threads", "N", options.threads, parse_threads, "a count from 1 to 1024",
             "CPU threads; by default, the cores that the process may use");
}

void add_coordinates(CLI::App& command, std::optional<CoordinateKind>& target) {
  add_parsed(command, "--coordinates", "scanner|tkr", target, parse_coordinate_kind,
             "scanner or tkr", "Whether a FreeSurfer surface's c_ras is added already, or not yet");
}

CLI::App* add_run(CLI::App& program, RunOptions& options) {
  CLI::App* run = program.add_subcommand("run", "Simulate the heat flow that a config describes");
  run->footer("Example:\n  surfheat run liver.toml --set time.end=120 --output out/long");
  add_path(*run, "CONFIG", options.config, "A TOML file; `surfheat init` prints one to start from");
  run->add_option_function<std::string>(
         "-o,--output", [&](Text text) { options.output = text; }, "The folder for the result")
      ->type_name("DIR");
  run->add_option("--set", options.overrides, "Replace a setting of the config; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  run->add_flag("--check", options.check, "Check everything and print the plan; write nothing");
  run->add_flag("--resume", options.resume,
                "Go on from the result in the folder, or to a later time.end; with none, start");
  run->add_flag("--overwrite", options.overwrite,
                "Replace a result that is unfinished, or of another config");
  return run;
}

CLI::App* add_sweep(CLI::App& program, SweepOptions& options) {
  CLI::App* sweep = program.add_subcommand("sweep", "Run every case of a config's [sweep]");
  sweep->footer(
      "In the config:\n  [sweep]\n  \"material.conductivity\" = [0.4, 0.5, 0.6]\n"
      "  cases = \"subjects.csv\"   # a row per case, a column per key, and name\n"
      "A pattern in geometry.file, such as \"masks/*.nii.gz\", gives a case for each match.\n\n"
      "Examples:\n  surfheat sweep liver.toml --output out/study\n"
      "  mpirun -n 4 --bind-to none surfheat sweep liver.toml --output out/study --resume");
  add_path(*sweep, "CONFIG", options.run.config, "A TOML file");
  add_text(*sweep, "-o,--output", "DIR", options.run.output,
           "The folder for sweep.csv, and for a folder per case");
  sweep->add_option("--set", options.run.overrides, "Replace a setting in every case; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  sweep->add_flag("--resume", options.resume, "Run only the cases that are not complete");
  sweep->add_flag("--overwrite", options.run.overwrite,
                  "Replace a sweep that is unfinished, or of another config");
  sweep->add_flag("--check", options.run.check, "Check and list the cases; write nothing");
  return sweep;
}

void add_mask_options(CLI::App& convert, GeometrySource& source) {
  const auto store_labels = [&](const std::vector<std::string>& labels) {
    for (Text label : labels) {
      source.selection.labels.push_back(parse_label(label));
    }
  };
  convert
      .add_option_function<std::vector<std::string>>(
          "--label", store_labels, "A mask's label or segment name; several give their union")
      ->type_name("L")
      ->allow_extra_args(false);
  add_parsed(convert, "--threshold", "T", source.selection.threshold, parse_finite, "a number",
             "Take an image's voxels at or above this");
  convert.add_flag_callback(
      "--no-smooth", [&] { source.smooth = false; }, "Keep a mask's staircase");
  convert.add_flag_callback(
      "--open", [&] { source.open = true; },
      "Leave the surface open where the image's border cuts it");
  add_parsed(convert, "--spacing", "X,Y,Z", source.spacing, parse_spacing,
             "three positive numbers, such as 0.2,0.2,1", "An image's voxel size");
}

CLI::App* add_convert(CLI::App& program, ConvertOptions& options) {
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
  GeometrySource& source = options.source;
  add_path(*convert, "INPUT", source.file, "A mask, a mesh or a result");
  add_path(*convert, "OUTPUT", options.output, "A mesh, in the format that its extension names");
  add_mask_options(*convert, source);
  convert->add_flag("--each-label", options.each_label,
                    "A mesh for each label; its name or number replaces {label} in OUTPUT");
  add_text(*convert, "--group", "NAME", source.group, "Take only this group of a mesh");
  convert->add_flag("--largest", source.largest_part, "Keep only the part of greatest area");
  add_parsed(*convert, "--max-edge", "H", source.max_edge, parse_positive, "a positive length",
             "Refine until no edge is longer");
  const auto parse_count = [](Text text) {
    const std::optional<int> count = parse_whole_text<int>(text);
    return count > 0 ? count : std::nullopt;
  };
  add_parsed(*convert, "--max-triangles", "N", options.max_triangles, parse_count,
             "a positive whole number", "Decimate until no more triangles are left");
  add_parsed(*convert, "--join-tolerance", "D", source.join_tolerance, parse_join_tolerance,
             "a length, or off", "In reshaping a mesh, vertices this close are one");
  add_parsed(*convert, "--space", "lps|ras", source.space, parse_space, "lps or ras",
             "The space to put a mask's surface in, or that a mesh is in");
  add_parsed(*convert, "--unit", "U", source.unit, parse_length_unit, "m, cm, mm, um, nm or in",
             "What the coordinates measure; it never rescales them");
  add_parsed(*convert, "--time", "T", options.time, parse_finite, "a number of seconds",
             "A result's frame, in seconds; by default the last");
  convert->add_flag("--ascii", options.ascii, "Write text, where the format has both forms");
  add_coordinates(*convert, source.coordinates);
  add_text(
      *convert, "--field", "NAME", options.field,
      "What a result gives to .func.gii .shape.gii .mgh .mgz .csv .npy; by default temperature");
  add_text(*convert, "--surface", "FILE", options.surface,
           "For those: the mesh that the run read, if it is asked for");
  return convert;
}

CLI::App* add_render(CLI::App& program, RenderOptions& options) {
  CLI::App* render = program.add_subcommand("render", "Draw a result as a picture or a film");
  render->footer(
      "Examples:\n  surfheat render out/liver liver.png --time 60 --view anterior\n"
      "  surfheat render out/liver liver.gif --range 37,50 --colormap viridis");
  add_path(*render, "RESULT", options.result, "A result's folder, or its .vtkhdf, .xdmf or .pvd");
  add_path(*render, "OUTPUT", options.output, ".png for one frame, or .gif for all");
  add_parsed(*render, "--time", "T", options.time, parse_finite, "a number of seconds",
             "The frame, in seconds; by default the last");
  add_parsed(*render, "--frame", "N", options.frame, parse_whole_text<long>, "a whole number",
             "The frame, counted from 0; -1 is the last");
  add_text(*render, "--field", "NAME", options.field, "Any point array; by default temperature");
  add_text(*render, "--view", "V", options.view,
           "From +x to -z, iso, a side such as anterior, or AZIMUTH,ELEVATION in degrees");
  add_parsed(*render, "--size", "WxH", options.size, parse_picture_size,
             "two sides from 64 to 8192, such as 1920x1080", "The picture's size in pixels");
  add_parsed(*render, "--range", "LOW,HIGH", options.range, parse_colour_range,
             "two rising numbers, such as 37,50", "The colour bar's ends; by default the values'");
  add_text(*render, "--colormap,--colour-map", "NAME", options.colour_map,
           "inferno, viridis, magma, plasma, coolwarm or grey; NAME_r is reversed");
  add_parsed(*render, "--background", "C", options.background, parse_background,
             "white, black, transparent or #RRGGBB", "white, black, transparent or #RRGGBB");
  add_text(*render, "--title", "TEXT", options.title, "Words to stand before the time");
  add_parsed(*render, "--fps", "N", options.frames_per_second, parse_frame_rate,
             "a rate from 0.01 to 50", "A GIF's frames a second; by default 10");
  return render;
}

CLI::App* add_sample(CLI::App& program, SampleOptions& options) {
  CLI::App* sample =
      program.add_subcommand("sample", "Take a result's values on an image's grid, or at points");
  sample->footer(
      "Examples:\n  surfheat sample out/liver heat.nii.gz --like scan.nii.gz\n"
      "  surfheat sample out/liver sensors.csv --points sensors.mrk.json --time 60");
  add_path(*sample, "RESULT", options.result, "A result's folder, or its .vtkhdf, .xdmf or .pvd");
  add_path(*sample, "OUTPUT", options.output, ".nii, .nii.gz or .nrrd; with --points, .csv");
  add_text(*sample, "--like", "IMAGE", options.like, "The scan whose grid the output takes");
  add_parsed(*sample, "--band", "W", options.band, parse_positive, "a positive length",
             "How far from the surface voxels get a value; by default half a voxel's diagonal");
  add_parsed(*sample, "--fill", "V", options.fill, parse_fill, "a number or nan",
             "The value of the other voxels; by default -9999 in NIfTI, and NaN in NRRD");
  add_text(*sample, "--points", "FILE", options.points, "A CSV, or 3D Slicer's .fcsv or .mrk.json");
  add_parsed(*sample, "--space", "lps|ras", options.space, parse_space, "lps or ras",
             "The space of a CSV's points; by default they are in the result's coordinates");
  add_parsed(*sample, "--result-space", "lps|ras", options.result_space, parse_space, "lps or ras",
             "The space of a result that does not tell");
  add_coordinates(*sample, options.coordinates);
  add_parsed(*sample, "--time", "T", options.time, parse_finite, "a number of seconds",
             "The frame, in seconds; by default the last");
  add_text(*sample, "--field", "NAME", options.field, "The field; by default temperature");
  return sample;
}

CLI::App* add_compare(CLI::App& program, CompareOptions& options) {
  CLI::App* compare =
      program.add_subcommand("compare", "Measure the difference A - B between two results");
  compare->footer("Example:\n  surfheat compare out/coarse out/fine --output out/difference");
  add_path(*compare, "A", options.a, "A result; the difference is taken at its vertices");
  add_path(*compare, "B", options.b, "A result on the same surface, with any mesh");
  compare->add_flag("--json", options.as_json, "Print JSON");
  add_text(*compare, "--field", "NAME", options.field, "The field; by default temperature");
  add_parsed(*compare, "--time", "T", options.time, parse_finite, "a number of seconds",
             "Compare only this frame");
  add_parsed(*compare, "--max-distance", "D", options.max_distance, parse_positive,
             "a positive length", "Leave out the vertices of A that are farther from B");
  add_coordinates(*compare, options.coordinates);
  add_text(*compare, "-o,--output", "DIR", options.output, "Write the difference as a result");
  add_text(*compare, "--picture", "FILE", options.picture,
           "Draw A, B and the difference at the last frame, as a PNG");
  add_text(*compare, "--view", "V", options.view, "The picture's view, as for `surfheat render`");
  return compare;
}

CLI::App* add_smooth(CLI::App& program, SmoothOptions& options) {
  CLI::App* smooth =
      program.add_subcommand("smooth", "Smooth every column of per-vertex data along a surface");
  smooth->footer(
      "Data: GIFTI (.gii), CIFTI (.dscalar.nii .dtseries.nii), MGH (.mgh .mgz), NIfTI (.nii),\n"
      "      text (.csv .tsv .txt), FreeSurfer curv\n\n"
      "Examples:\n"
      "  surfheat smooth lh.midthickness.surf.gii bold.func.gii smooth.func.gii --fwhm 6\n"
      "  surfheat smooth lh.white lh.thickness lh.thickness.fwhm10 --fwhm 10 --roi "
      "lh.cortex.label");
  add_path(*smooth, "SURFACE", options.surface, "The mesh that distances are measured on");
  add_path(*smooth, "DATA", options.data, "Columns with a value for each of its vertices");
  add_path(*smooth, "OUTPUT", options.output, "The smoothed data, in the format that it names");
  add_parsed(*smooth, "--fwhm", "W", options.fwhm, parse_width, "a length of 0 or more",
             "The Gaussian's full width at half maximum, in the surface's unit");
  add_parsed(*smooth, "--sigma", "S", options.sigma, parse_width, "a length of 0 or more",
             "Or its standard deviation");
  add_text(*smooth, "--roi", "FILE", options.roi,
           "Smooth only where this column is above 0, or within a FreeSurfer .label");
  return smooth;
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
      throw InputError(
          fmt::format("{}; see `surfheat {} --help`", error.what(), chosen[0]->get_name()));
    }
    const std::vector<std::string> rest = program.remaining();
    throw InputError(fmt::format("{}\n\n{}",
                                 rest.empty() ? error.what() : rest[0] + " is not a command",
                                 trimmed(program.help())));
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
  program.set_version_flag("--version", fmt::format("surfheat {} ({})", program_version(),
                                                    built_with_cuda() ? "with CUDA" : "CPU only"));
  RunOptions run_options;
  const CLI::App* run = add_run(program, run_options);
  SweepOptions sweep_options;
  const CLI::App* sweep = add_sweep(program, sweep_options);
  ConvertOptions convert_options;
  const CLI::App* convert = add_convert(program, convert_options);
  RenderOptions render_options;
  const CLI::App* render = add_render(program, render_options);
  SampleOptions sample_options;
  const CLI::App* sample = add_sample(program, sample_options);
  CompareOptions compare_options;
  const CLI::App* compare = add_compare(program, compare_options);
  SmoothOptions smooth_options;
  const CLI::App* smooth = add_smooth(program, smooth_options);

  std::filesystem::path file;
  bool as_json = false;
  CLI::App* info = program.add_subcommand("info", "Describe a mask, a mesh or a result");
  add_path(*info, "FILE", file, "A mask, a mesh or a result");
  info->add_flag("--json", as_json, "Print JSON");
  info->footer("Example:\n  surfheat info labels.nii.gz");
  CLI::App* init = program.add_subcommand("init", "Print a commented config to start from");
  add_path(*init, "GEOMETRY", file, "A mask or a mesh");
  init->footer("Example:\n  surfheat init labels.nii.gz > liver.toml");
  CLI::App* phantom = program.add_subcommand("phantom", "Write the demo's kidney-shaped mask");
  add_path(*phantom, "OUTPUT", file, "A NIfTI, NRRD or MetaImage file");
  phantom->footer("Example:\n  surfheat phantom kidney.nii.gz");

  CommonOptions common;
  add_common(program, common);
  for (CLI::App* command : program.get_subcommands({})) {
    add_common(*command, common);
  }
  try {
    if (!parse(program, argc, argv)) {
      return;
    }
  } catch (const InputError& error) {
    if (sweep->parsed()) {
      report_usage_once(error, console);
    }
    throw;
  }
  console.set_quiet(common.quiet);
  set_thread_count(common.threads.value_or(usable_cores()));

  if (run->parsed()) {
    run_options.backend = common.backend;
    run_command(run_options, console);
  } else if (sweep->parsed()) {
    sweep_options.run.backend = common.backend;
    sweep_options.has_thread_count = common.threads.has_value();
    sweep_command(sweep_options, console);
  } else if (convert->parsed() && converts_to_columns(convert_options)) {
    convert_to_columns(convert_options, console);
  } else if (convert->parsed()) {
    convert_command(convert_options, console);
  } else if (render->parsed()) {
    render_options.backend = common.backend;
    render_command(render_options, console);
  } else if (sample->parsed()) {
    sample_options.backend = common.backend;
    sample_command(sample_options, console);
  } else if (compare->parsed()) {
    compare_options.backend = common.backend;
    compare_command(compare_options, console);
  } else if (smooth->parsed()) {
    smooth_options.backend = common.backend;
    smooth_command(smooth_options, console);
  } else if (info->parsed()) {
    info_command(file, as_json, console);
  } else if (init->parsed()) {
    init_command(file, console);
  } else {
    phantom_command(file, console);
  }
}

}  // namespace surfheat
