#include <algorithm>

#include "tests/io/config/config_fixture.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;
using ConfigReading = test::ConfigTest;
using ConfigOverrides = test::ConfigTest;
using test::conduction_of;
using test::evaluated;
using Times = std::vector<double>;

constexpr std::string_view plain_problem = R"toml(temperature_unit = "k"
[geometry]
file = "mask.nii"
labels = [5, "left lung", 70000.0]
components = "Largest"
smooth = false
open = true
unit = "µm"
space = "RAS"
spacing = [1, 0.5, 3]
max_edge = 2
join_tolerance = 1e-6
[material]
conductivity = 15
density = { value = 7.9, unit = "g/cm^3" }
specific_heat = "1000/2"
thickness = { value = 0.06, unit = "in" }
[initial]
temperature = "300 + x*nz"
[time]
end = { value = 2, unit = "min" }
frames = 4.0
step = 0.5
max_step = 1
steady = false
[solver]
backend = "CPU"
precision = "Float32"
method = "euler"
tolerance = 1e-6
kernel = "texture"
[[probes]]
name = "centre"
point = [0, 0, 42]
[[probes]]
name = "tip 1.5"
point = [1, -2, 3.5]
max_distance = 4
[output]
directory = "out"
formats = ["PVD", "pvd"]
fields = ["temperature"]
preview = false
)toml";

TEST_F(ConfigReading, TakesAPlainProblem) {
  const Config config = read(plain_problem);
  const GeometrySource& geometry = config.geometry;
  EXPECT_EQ(geometry.file, folder / "mask.nii");
  EXPECT_TRUE(geometry.selection.labels == (std::vector<LabelChoice>{5, "left lung", 70000}));
  EXPECT_TRUE(geometry.largest_part);
  EXPECT_EQ(geometry.smooth, false);
  EXPECT_EQ(geometry.open, true);
  EXPECT_EQ(geometry.unit, LengthUnit::um);
  EXPECT_EQ(geometry.space, Space::ras);
  EXPECT_EQ(geometry.spacing, (Vec3{1, 0.5, 3}));
  EXPECT_EQ(geometry.max_edge, 2);
  EXPECT_EQ(geometry.join_tolerance, 1e-6);

  const Problem& problem = config.problem;
  EXPECT_EQ(problem.temperature_unit, TemperatureUnit::kelvin);
  EXPECT_TRUE(problem.material.is_thermal);
  const MaterialProperties& steel = problem.material.layers.at(0);
  EXPECT_EQ(evaluated(conduction_of(problem)), 15);
  EXPECT_DOUBLE_EQ(evaluated(*steel.density), 7900);
  EXPECT_EQ(evaluated(*steel.specific_heat), 500);
  EXPECT_DOUBLE_EQ(evaluated(*steel.thickness), 0.001524);
  EXPECT_EQ(evaluated(problem.initial.at(0).temperature, {{2, 0, 0}, {0, 0, -1}}), 298);
  EXPECT_EQ(problem.time.frame_times, (Times{0, 30, 60, 90, 120}));
  EXPECT_EQ(problem.time.step, 0.5);
  EXPECT_EQ(problem.time.max_step, 1);
  ASSERT_EQ(problem.probes.size(), 2);
  EXPECT_FALSE(problem.probes[0].max_distance);
  EXPECT_EQ(problem.probes[1].name, "tip 1.5");
  EXPECT_EQ(problem.probes[1].point, (Vec3{1, -2, 3.5}));
  EXPECT_EQ(problem.probes[1].max_distance, 4);

  EXPECT_EQ(config.solver.backend, BackendChoice::cpu);
  EXPECT_EQ(config.solver.precision, Precision::float32);
  EXPECT_EQ(config.solver.method, Method::euler);
  EXPECT_EQ(config.solver.kernel, StepKernel::texture);
  EXPECT_EQ(config.solver.tolerance, 1e-6);
  EXPECT_EQ(config.output.directory, folder / "out");
  EXPECT_EQ(config.output.formats, std::vector{ResultFormat::pvd});
  EXPECT_EQ(notices.notes + notices.warnings, "");
}

TEST_F(ConfigReading, FillsInAndRecordsDefaults) {
  const Config config = read(minimal);
  EXPECT_EQ(evaluated(conduction_of(config.problem)), 1e-7);
  EXPECT_EQ(config.problem.time.frame_times.size(), 31);
  EXPECT_EQ(config.output.directory, "case");
  EXPECT_EQ(config.resolved_json,
            R"({"geometry":{"file":")" + (folder / "mask.nii").string() +
                R"(","components":"all","refine":true},"material":{"diffusivity":1e-07},)"
                R"("initial":{"temperature":37.0},"time":{"end":60.0,"frames":30},)"
                R"("solver":{"backend":"auto","precision":"float64","method":"auto",)"
                R"("kernel":"auto","tolerance":0.0001,"mesh_tolerance":0.01},)"
                R"("regions":{},"conditions":[],"probes":[],)"
                R"("output":{"directory":")" +
                fs::absolute("case").string() +
                R"(","formats":["vtkhdf","xdmf"],"fields":["temperature"],)"
                R"("thresholds":[],"preview":true}})");
}

TEST_F(ConfigReading, RecordsValuesInTheirStandardForm) {
  EXPECT_TRUE(test::mentions(read(plain_problem).resolved_json,
                             {R"("temperature_unit":"K")", R"("unit":"um")", R"("backend":"cpu")",
                              R"("specific_heat":500.0)", R"("end":120.0,"frames":4,)"}));
}

TEST_F(ConfigReading, IgnoresWindowsLineEndsAndAByteOrderMark) {
  std::string windows = "\xEF\xBB\xBF";
  for (const char c : plain_problem) {
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  }
  const Config config = read(windows);
  EXPECT_EQ(config.resolved_json, read(plain_problem).resolved_json);
  EXPECT_TRUE(config.place_of("time.end").ends_with("case.toml:21"));
}

TEST_F(ConfigReading, SaysHowToSaveAFileThatIsNoToml) {
  EXPECT_TRUE(refused("unit = \xB5m\n", {"case.toml:1", "µm", "quotes"}));
  EXPECT_TRUE(refused("[time]\rend = 1\r", {"case.toml:1", "line ends"}));
}

TEST_F(ConfigReading, TakesTheUsualNamesOfTemperatureUnits) {
  for (const std::string name : {"°C", "degC", "Celsius"}) {
    EXPECT_EQ(read(minimal, {"temperature_unit=" + name}).problem.temperature_unit,
              TemperatureUnit::celsius);
  }
  EXPECT_EQ(read(minimal, {"temperature_unit=Kelvin"}).problem.temperature_unit,
            TemperatureUnit::kelvin);
}

TEST_F(ConfigReading, KnowsWhereEachKeyWasSet) {
  const Config config = read(plain_problem, {"time.step=0.25"});
  const std::string file = (folder / "case.toml").string();
  EXPECT_EQ(config.place_of("probes.1.point"), file + ":37");
  EXPECT_EQ(config.place_of("probes.0.max_distance"), file + ":32");
  EXPECT_EQ(config.place_of("time.step"), "--set");
  EXPECT_EQ(read(minimal).place_of("solver.backend"), file);
}

TEST_F(ConfigReading, TakesAChoiceOfMesher) {
  EXPECT_FALSE(read(minimal).geometry.mesher);
  EXPECT_EQ(read(minimal, {"geometry.mesher=itk"}).geometry.mesher, Mesher::itk);
}

TEST_F(ConfigReading, EndsOnTheExactTime) {
  for (const int frames : {3, 7, 49, 100'000}) {
    const Times times = read(changed("end", "end = 0.1\nframes = " + std::to_string(frames)))
                            .problem.time.frame_times;
    EXPECT_EQ(times.size(), frames + 1);
    EXPECT_EQ(times.front(), 0);
    EXPECT_EQ(times.back(), 0.1);
    EXPECT_TRUE(std::ranges::adjacent_find(times, std::greater_equal{}) == times.end());
  }
}

TEST_F(ConfigReading, ListedTimesStartAtZeroAndReachTheEnd) {
  const auto times = [&](const char* lines) {
    return read(changed("end", lines)).problem.time.frame_times;
  };
  EXPECT_EQ(times("times = [0.5, 2]"), (Times{0, 0.5, 2}));
  EXPECT_EQ(times("times = [0, 0.5, 2]\nend = 2"), (Times{0, 0.5, 2}));
  EXPECT_EQ(notices.notes, "");
  EXPECT_EQ(times("times = [1]\nend = 5"), (Times{0, 1, 5}));
  EXPECT_TRUE(test::mentions(notices.notes, {"time.end"}));
}

TEST_F(ConfigReading, TakesTheInitialFieldFromAnArrayOrAFile) {
  const Config array = read(changed("temperature", "temperature = { array = 'thickness' }"));
  EXPECT_EQ(std::get<ArrayName>(array.problem.initial.at(0).temperature.source).name, "thickness");
  EXPECT_TRUE(array.inputs.vertex_files.empty());

  const std::string text = changed("temperature", "temperature = { file = 'data.gii' }");
  EXPECT_EQ(read(text).inputs.vertex_files.at(0).file, folder / "data.gii");
  EXPECT_FALSE(read(text).inputs.vertex_files.at(0).column);
  const auto column = [&](const std::string& value) {
    return *read(text, {"initial.temperature.column=" + value}).inputs.vertex_files.at(0).column;
  };
  EXPECT_EQ(std::get<std::int64_t>(column("2")), 2);
  EXPECT_EQ(std::get<std::string>(column("depth")), "depth");
}

TEST_F(ConfigReading, NamesAFieldForEachThreshold) {
  EXPECT_FALSE(read(minimal).problem.follows_peaks);
  EXPECT_TRUE(read(minimal, {"output.fields=peak_time"}).problem.follows_peaks);

  const Config config = read(minimal, {"output.thresholds=[85, 42.5, 85.0, {below=-0.0}]"});
  EXPECT_EQ(config.output.fields, (std::vector<std::string>{"temperature", "time_to:85",
                                                            "time_to:42.5", "time_down_to:0"}));
  EXPECT_TRUE(config.problem.follows_peaks);
  ASSERT_EQ(config.problem.thresholds.size(), 3);
  EXPECT_EQ(config.problem.thresholds[1].temperature, 42.5);
  EXPECT_TRUE(config.problem.thresholds[2].is_for_cooling);
}

TEST_F(ConfigReading, DrawsThePreviewUnlessToldNotTo) {
  EXPECT_TRUE(read(minimal).output.preview);
  EXPECT_FALSE(read(plain_problem).output.preview);
}

TEST_F(ConfigReading, TakesANegativeThresholdAndJoiningTurnedOff) {
  const GeometrySource geometry =
      read(minimal, {"geometry.threshold=-500", "geometry.join_tolerance=false"}).geometry;
  EXPECT_EQ(geometry.selection.threshold, -500);
  EXPECT_LT(*geometry.join_tolerance, 0);
}

TEST_F(ConfigReading, XdmfBringsTheFileThatItIndexes) {
  EXPECT_EQ(read(minimal, {"output.formats=xdmf"}).output.formats,
            (std::vector{ResultFormat::xdmf, ResultFormat::vtkhdf}));
  EXPECT_TRUE(test::mentions(notices.notes, {"vtkhdf"}));
}

TEST_F(ConfigReading, AlwaysWritesTemperatureFirst) {
  const Config config = read(minimal, {"output.fields=[heat_flux,heat_flux]"});
  EXPECT_EQ(config.output.fields, (std::vector<std::string>{"temperature", "heat_flux"}));
  EXPECT_TRUE(test::mentions(config.resolved_json, {R"("fields":["temperature","heat_flux"])"}));
}

TEST_F(ConfigOverrides, TakeTomlAndBareWords) {
  const Config config =
      read(minimal, {"solver.backend=cuda", "solver.backend = \"cpu\"", "time.end=.5",
                     "geometry.smooth=False", "geometry.labels=[5,left lung]",
                     "initial.temperature=x >= 1 ? 2 : 3", "output.directory=007",
                     "material.diffusivity={value=0.5, unit='um^2/s'}"});
  EXPECT_EQ(config.solver.backend, BackendChoice::cpu);
  EXPECT_EQ(config.problem.time.frame_times.back(), 0.5);
  EXPECT_EQ(config.geometry.smooth, false);
  EXPECT_TRUE(config.geometry.selection.labels == (std::vector<LabelChoice>{5, "left lung"}));
  EXPECT_EQ(evaluated(config.problem.initial.at(0).temperature), 3);
  EXPECT_EQ(config.output.directory, "007");
  EXPECT_DOUBLE_EQ(evaluated(conduction_of(config.problem)), 5e-13);
}

TEST_F(ConfigOverrides, ReachListItemsByNameOrIndex) {
  const std::vector<Probe> probes =
      read(plain_problem, {"probes.centre.point=[0,0,1]", "probes.0.max_distance=9",
                           "probes.\"tip 1.5\".point.2=7"})
          .problem.probes;
  EXPECT_EQ(probes[0].point, (Vec3{0, 0, 1}));
  EXPECT_EQ(probes[0].max_distance, 9);
  EXPECT_EQ(probes[1].point, (Vec3{1, -2, 7}));
  EXPECT_TRUE(test::refuses([&] { read(plain_problem, {"probes.center.point=[0,0,1]"}); },
                            {"--set", "'center'", "0 (centre), 1 (tip 1.5)"}));
}

TEST_F(ConfigOverrides, FindFilesInTheWorkingDirectoryThenBesideTheConfig) {
  const test::ScratchFolder working;
  working.write("mask.nii", "");
  const fs::path before = fs::current_path();
  fs::current_path(working.path());
  const fs::path beside = read(minimal, {"geometry.file=data.gii"}).geometry.file;
  const std::string early_warnings = notices.warnings;
  const fs::path in_both = read(minimal, {"geometry.file=mask.nii"}).geometry.file;
  fs::current_path(before);

  EXPECT_EQ(beside, folder / "data.gii");
  EXPECT_EQ(early_warnings, "");
  EXPECT_EQ(in_both, "mask.nii");
  EXPECT_TRUE(test::mentions(notices.warnings, {"geometry.file", "working directory"}));
}

TEST_F(ConfigOverrides, AreRefusedWhenMalformed) {
  EXPECT_TRUE(refused_override("solver.backend", {"--set solver.backend", "KEY=VALUE"}));
  EXPECT_TRUE(refused_override("solver..backend=cpu", {"KEY=VALUE"}));
  EXPECT_TRUE(refused_override("=1", {"KEY=VALUE"}));
  EXPECT_TRUE(refused_override("solver.backend=", {"a value is missing"}));
  EXPECT_TRUE(refused_override("geometry.labels=[1,", {"not valid TOML"}));
  EXPECT_TRUE(refused_override("time.end.value=3", {"'end' is a single value"}));
  EXPECT_TRUE(refused_override("time.end=1\nframes=2", {"time.end", "number"}));
  EXPECT_TRUE(refused_override("solver.backnd=cpu", {"--set: solver.backnd", "'backend'"}));
}

}  // namespace
}  // namespace surfheat
