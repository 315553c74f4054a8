#include <random>

#include "tests/io/config/config_fixture.hpp"

namespace surfheat {
namespace {

using ConfigRefusals = test::ConfigTest;

TEST_F(ConfigRefusals, GiveFileLineKeyAndWhatWasExpected) {
  EXPECT_TRUE(refused(changed("diffusivity", "diffusivity = -1"),
                      {"case.toml:4: material.diffusivity: expected a positive number, not -1"}));
  EXPECT_TRUE(refused(changed("end", ""), {"case.toml:7: time.end: missing"}));
  EXPECT_TRUE(refused(changed("file", "file = 'gone.nii'"),
                      {"case.toml:2: geometry.file", "gone.nii", "relative to the config"}));
  EXPECT_TRUE(refused(changed("temperature", "temperature = '1 < x < 3'"),
                      {"case.toml:6: initial.temperature", "1 < x && x < 3"}));
  EXPECT_TRUE(refused(minimal + "[solver]\nbackend = 'gpu'",
                      {"case.toml:10: solver.backend", R"("auto", "cuda" or "cpu")", "gpu"}));
  EXPECT_TRUE(refused("", {"case.toml: geometry.file: missing"}));
}

TEST_F(ConfigRefusals, SuggestTheNearestKey) {
  EXPECT_TRUE(refused(changed("diffusivity", "difusivity = 1"),
                      {"case.toml:4: material.difusivity: unknown key", "'diffusivity'"}));
  EXPECT_TRUE(refused(changed("[time]", "[Time]"), {"case.toml:7", "did you mean 'time'"}));
  EXPECT_TRUE(refused(minimal + "[[probe]]", {"did you mean 'probes'"}));
  EXPECT_TRUE(refused(minimal + "tolerance = 1e-3", {"time.tolerance", "belongs in [solver]"}));
  EXPECT_TRUE(refused(minimal + "tolerence = 1e-3", {"'tolerance', in [solver]"}));
  EXPECT_TRUE(refused(minimal + "temperature_unit = 'C'", {"at the top of the file"}));
  EXPECT_TRUE(refused(changed("[material]", ""), {"geometry.diffusivity", "in [material]"}));
  EXPECT_TRUE(refused(minimal + "banana = 1", {"end, frames, times, step, max_step"}));
  EXPECT_TRUE(refused_override("material.diffusivity={value=1, units='m^2/s'}", {"'unit'"}));
}

TEST_F(ConfigRefusals, CoverPeaksAndThresholds) {
  const std::string steady = changed("end", "steady = true") + "[output]\n";
  EXPECT_TRUE(refused(steady + "fields = ['peak_time']", {"output.fields", "steady state"}));
  EXPECT_TRUE(refused(steady + "thresholds = [85]", {"output.thresholds", "steady state"}));
  EXPECT_TRUE(refused_override("output.thresholds=[nan]", {"output.thresholds"}));
  EXPECT_TRUE(refused_override("output.thresholds=[hot]", {"output.thresholds"}));
  EXPECT_TRUE(refused_override("output.thresholds=[{belw=1}]", {"did you mean 'below'"}));
  EXPECT_TRUE(refused_override("output.preview=2", {"output.preview"}));
}

TEST_F(ConfigRefusals, CoverValuesOfTheWrongKindOrSize) {
  for (const std::string assignment : {"time.end=0",
                                       "time.end=inf",
                                       "time.end=nan",
                                       "time.end=1e308",
                                       "time.end='60'",
                                       "time.end=true",
                                       "time.end=12:00:00",
                                       "time.frames=0",
                                       "time.frames=2.5",
                                       "time.frames=100001",
                                       "time.frames=1e300",
                                       "time.max_step=-1",
                                       "time.times=[2,1]",
                                       "time.times=[0,0]",
                                       "time.times=[-1]",
                                       "solver.tolerance=0",
                                       "solver.tolerance=1",
                                       "solver.precision=64",
                                       "solver=3",
                                       "geometry.labels=[]",
                                       "geometry.labels=[1.5]",
                                       "geometry.labels=[[1]]",
                                       "geometry.threshold=nan",
                                       "geometry.smooth=1",
                                       "geometry.unit=furlong",
                                       "geometry.space=xyz",
                                       "geometry.spacing=[1,1]",
                                       "geometry.spacing=[1,0,1]",
                                       "geometry.max_edge=0",
                                       "geometry.join_tolerance=-1",
                                       "geometry.join_tolerance=true",
                                       "geometry.file=''",
                                       "material.diffusivity=0",
                                       "material.diffusivity='1 - 2'",
                                       "material.diffusivity={value=1}",
                                       "material.diffusivity={value=1e308, unit='km^2/s'}",
                                       "initial.temperature=inf",
                                       "initial.temperature=[1]",
                                       "initial.temperature={}",
                                       "initial.temperature=t",
                                       "initial.temperature={file='data.gii', column=-1}",
                                       "temperature_unit=F",
                                       "output.formats=[vtk]",
                                       "output.fields=[]",
                                       "probes={name='a'}",
                                       "probes=[1]",
                                       "probes=[{name='a'}]",
                                       "probes=[{point=[0,0,0]}]",
                                       "probes=[{name='a', point=[0,nan,0]}]"}) {
    const std::string key = assignment.substr(0, assignment.find('='));
    EXPECT_TRUE(refused_override(assignment, {"--set: " + key})) << assignment;
  }
}

TEST_F(ConfigRefusals, CoverKeysThatContradictEachOther) {
  EXPECT_TRUE(refused_override("material.thickness=1", {"diffusivity alone"}));
  EXPECT_TRUE(refused(changed("diffusivity", "conductivity = 1\ndensity = 1\nthickness = 1"),
                      {"material.specific_heat: missing"}));
  EXPECT_TRUE(refused(changed("file", "labels = 1\nthreshold = 0.5"), {"not both"}));
  EXPECT_TRUE(refused(minimal + "frames = 2\ntimes = [1]", {"not both"}));
  EXPECT_TRUE(refused(minimal + "times = [1, 61]", {"time.end", "at least 61"}));
  EXPECT_TRUE(refused(changed("end", "times = [0]"), {"time after 0"}));
  EXPECT_TRUE(refused(minimal + "step = 0.1", {"time.step", "\"euler\"", "max_step"}));
  EXPECT_TRUE(refused(minimal + "step = 2\nmax_step = 1\n[solver]\nmethod = 'euler'",
                      {"time.step", "at most 1"}));
  EXPECT_TRUE(refused_override("initial.temperature={array='a', file='data.gii'}", {"not both"}));
  EXPECT_TRUE(refused("temperature_unit = 'K'\n" + changed("temperature", "temperature = -5"),
                      {"absolute zero"}));
  const std::string probe = "[[probes]]\nname = 'a'\npoint = [0, 0, 0]\n";
  EXPECT_TRUE(refused(minimal + probe + probe, {"case.toml:13: probes.1.name", "case.toml:10"}));
}

TEST_F(ConfigRefusals, CheckTheDimensionOfAUnit) {
  EXPECT_TRUE(refused_override("material.diffusivity={value=1, unit='mm/s'}",
                               {"material.diffusivity.unit", "m^2/s", "mm/s"}));
  EXPECT_TRUE(
      refused_override("material.diffusivity=0.5 um^2/s", {R"({ value = 0.5, unit = "um^2/s" })"}));
}

TEST_F(ConfigRefusals, ExplainSlipsOfSyntax) {
  EXPECT_TRUE(refused(changed("end", "end = 0,5"), {"case.toml:8", "end = 0,5", "0.5"}));
  EXPECT_TRUE(refused(changed("file", "file = mask.nii"), {"case.toml:2", "quotes"}));
  EXPECT_TRUE(refused(changed("file", R"(file = "C:\scans\a.nii")"), {"single quotes"}));
  EXPECT_TRUE(refused(changed("file", "smooth = True"), {"lower case"}));
  EXPECT_TRUE(refused(changed("end", "end\u00a0= 1"), {"case.toml:8", "no-break space"}));
  EXPECT_TRUE(refused(minimal + "end = 2", {"case.toml:9", "end"}));
  EXPECT_TRUE(refused("\xFF\xFE[", {"UTF-16"}));
  EXPECT_TRUE(refused(std::string("\x1f\x8b\0", 3), {"surfheat init"}));
}

TEST_F(ConfigRefusals, AreTheOnlyWayThatADamagedFileFails) {
  const std::string whole =
      changed("diffusivity", "diffusivity = { value = 1, unit = 'mm^2/s' }") +
      "[[probes]]\nname = \"a\"\npoint = [0, 1.5, -2]\n"
      "[regions]\nb = { box = { min = [0, 0, 0], max = [1, 1, 1] } }\nc = { union = ['b'] }\n"
      "[[conditions]]\ntype = 'rate'\nregion = 'c'\nrate = { table = [[0, 1], [2, 3]] }\n";
  constexpr std::string_view alphabet = "[]{}\"'=.,#\\\n\r -+0e_a\xc3";
  int accepted = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    std::string text = whole;
    text.replace(random() % text.size(), random() % 3, random() % 3,
                 alphabet[random() % alphabet.size()]);
    try {
      read(text);
      ++accepted;
    } catch (const BadInput& error) {
      ASSERT_TRUE(test::mentions(error.what(), {"case.toml"})) << text;
    }
  }
  EXPECT_GT(accepted, 0);
}

}  // namespace
}  // namespace surfheat
