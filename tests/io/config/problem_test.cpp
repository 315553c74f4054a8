#include "tests/io/config/config_fixture.hpp"

namespace surfheat {
namespace {

using ConfigRegions = test::ConfigTest;
using ConfigMaterials = test::ConfigTest;
using ConfigConditions = test::ConfigTest;
using ConfigTime = test::ConfigTest;
using test::evaluated;
using Names = std::vector<std::string>;

constexpr const char* every_region = R"toml(
ball = { sphere = { center = [0, 0, 40], radius = 8 }, except = "tip" }
"left 1.5" = { box = { min = [0, 1, 2], max = [3, 1, 5] } }
marked = { array = "id", value = [3, 4.5] }
lesion = { image = "mask.nii", label = [7, "tumour"] }
end = { boundary = "x > 99.9" }
lip = { rim = "ball" }
hole = { loop_near = [1, 2, 3] }
inlet = { group = 12 }
either = { union = ["lip", "both"] }
both = { intersect = ["boundary", "left 1.5"] }
rest = { except = ["tip", "marked"] }
)toml";

constexpr const char* every_condition = R"toml([[conditions]]
type = "fixed"
region = "boundary"
temperature = { table = [[0, 50], [20, 0]] }
[[conditions]]
name = "air"
type = "Convection"
region = "all"
h = { value = 1, unit = "mW/(cm^2 K)" }
ambient = "20 + z"
sides = 2
[[conditions]]
type = "radiation"
region = "tip"
emissivity = "0.5 + T/1000"
ambient = -273.15
[[conditions]]
type = "flux"
region = "tip"
flux = { value = "x*T", unit = "W/cm^2" }
[[conditions]]
type = "power"
region = "tip"
power = -3
[[conditions]]
type = "rate"
region = "all"
rate = { value = 6, unit = "K/min" }
)toml";

TEST_F(ConfigRegions, ComeInEveryFormAndInTheFilesOrder) {
  const Config config = read(wall + every_region, {"geometry.remove=ball"});
  const auto& regions = config.problem.regions;
  ASSERT_EQ(regions.size(), 12);
  EXPECT_EQ(config.problem.removed_regions, Names{"ball"});
  EXPECT_EQ(std::get<region::Where>(regions[0].form).condition.text(), "z > 0");
  EXPECT_EQ(std::get<region::Sphere>(regions[1].form).centre, (Vec3{0, 0, 40}));
  EXPECT_EQ(std::get<region::Sphere>(regions[1].form).radius, 8);
  EXPECT_EQ(regions[1].except, Names{"tip"});
  EXPECT_EQ(regions[2].name, "left 1.5");
  EXPECT_EQ(std::get<region::Box>(regions[2].form).max, (Vec3{3, 1, 5}));
  EXPECT_EQ(std::get<region::ArrayIs>(regions[3].form).values, (std::vector{3.0, 4.5}));
  EXPECT_TRUE(std::holds_alternative<region::InImage>(regions[4].form));
  EXPECT_EQ(std::get<region::BoundaryWhere>(regions[5].form).condition.text(), "x > 99.9");
  EXPECT_EQ(std::get<region::Rim>(regions[6].form).removed, "ball");
  EXPECT_EQ(std::get<region::LoopNear>(regions[7].form).point, (Vec3{1, 2, 3}));
  EXPECT_EQ(std::get<region::NamedGroup>(regions[8].form).group, "12");
  EXPECT_EQ(std::get<region::Union>(regions[9].form).regions, (Names{"lip", "both"}));
  EXPECT_EQ(std::get<region::Intersection>(regions[10].form).regions,
            (Names{"boundary", "left 1.5"}));
  EXPECT_TRUE(std::holds_alternative<region::Everything>(regions[11].form));

  const ImageRegion& lesion = config.inputs.image_regions.at(0);
  EXPECT_EQ(lesion.name, "lesion");
  EXPECT_TRUE(lesion.labels == (std::vector<LabelChoice>{7, "tumour"}));
  EXPECT_TRUE(config.place_of("regions.left 1.5").ends_with("case.toml:17"));
}

TEST_F(ConfigRegions, AreRefusedWhenMalformed) {
  for (const auto& [line, advice] : std::vector<std::pair<const char*, const char*>>{
           {"all = { where = 'x' }", "always exists"},
           {"boundary = { where = 'x' }", "always exists"},
           {"'' = { where = 'x' }", "needs a name"},
           {"a = 'z > 0'", "where ="},
           {"a = {}", "one of sphere"},
           {"a = { were = 'x' }", "did you mean 'where'"},
           {"a = { where = 't > 0' }", "'t' makes no sense"},
           {"a = { where = 'x', group = 'g' }", "either where or group"},
           {"a = { where = 'x', label = 1 }", "goes with image"},
           {"a = { array = 'id' }", "regions.a.value: missing"},
           {"a = { array = 'id', value = [] }", "at least one"},
           {"a = { sphere = { centre = [0, 0, 0], radius = 1 } }", "'center'"},
           {"a = { sphere = { center = [0, 0, 0], radius = 0 } }", "positive"},
           {"a = { box = { min = [0, 2, 0], max = [1, 1, 1] } }", "along y"},
           {"a = { union = [] }", "at least one"},
           {"a = { union = ['tipp'] }", "did you mean \"tip\""},
           {"a = { except = 'zzzzzz' }", "all, boundary, tip"},
           {"a = { rim = 'tip' }", "geometry.remove"},
           {"a = { except = 'a' }", "a -> a"},
           {"a = { union = ['tip', 'b'] }\nb = { intersect = 'a' }", "a -> b -> a"}}) {
    EXPECT_TRUE(refused(wall + line, {"case.toml:15: regions.", advice})) << line;
  }
}

TEST_F(ConfigRegions, CarryNothingOnceRemoved) {
  for (const char* use : {"conditions=[{type='fixed', region='tip', temperature=1}]",
                          "material.regions=[{region='tip', density=2}]",
                          "initial.regions=[{region='tip', temperature=2}]"}) {
    EXPECT_TRUE(test::refuses([&] { read(wall, {"geometry.remove=[tip]", use}); },
                              {".0.region", "{ rim = \"tip\" }"}));
  }
  EXPECT_TRUE(refused_override("geometry.remove=all", {"geometry.remove", "cannot be cut out"}));
  EXPECT_TRUE(refused_override("geometry.remove=tip", {"no region named \"tip\""}));
}

TEST_F(ConfigMaterials, AndInitialFieldsComeInLayers) {
  const Config config = read(wall + R"toml([[material.regions]]
region = "tip"
thickness = { array = "wall", unit = "mm" }
[[material.regions]]
region = "all"
conductivity = { along = 2, across = "1 + x", direction = { array = "fibre" }, unit = "W/(cm K)" }
[[initial.regions]]
region = "tip"
temperature = 80
)toml");
  const auto& layers = config.problem.material.layers;
  ASSERT_EQ(layers.size(), 3);
  EXPECT_EQ(layers[1].region, "tip");
  EXPECT_FALSE(layers[1].conduction || layers[1].density || layers[1].specific_heat);
  EXPECT_EQ(std::get<ArrayName>(layers[1].thickness->source).name, "wall");
  EXPECT_EQ(layers[1].thickness->scale, 1e-3);
  EXPECT_EQ(layers[1].thickness->key, "material.regions.0.thickness");
  const auto& fibres = std::get<Anisotropic>(*layers[2].conduction);
  EXPECT_DOUBLE_EQ(evaluated(fibres.along), 200);
  EXPECT_DOUBLE_EQ(evaluated(fibres.across, {{2, 0, 0}}), 300);
  EXPECT_EQ(std::get<ArrayName>(fibres.direction).name, "fibre");
  EXPECT_EQ(fibres.key, "material.regions.1.conductivity.direction");
  EXPECT_TRUE(config.place_of("material.regions.1.region").ends_with("case.toml:19"));
  EXPECT_EQ(config.problem.initial.at(0).region, "all");
  EXPECT_EQ(config.problem.initial.at(1).region, "tip");
  EXPECT_EQ(evaluated(config.problem.initial.at(1).temperature), 80);
}

TEST_F(ConfigMaterials, AreRefusedWhereTheyMakeNoSense) {
  for (const auto& [assignment, advice] : std::vector<std::pair<const char*, const char*>>{
           {"density=1 + t", "'t' makes no sense"},
           {"thickness=1 + T", "'T' makes no sense"},
           {"thickness={table=[[0,1]], of='T'}", "cannot vary with time or temperature"},
           {"conductivity={table=[[0,1]]}", "conductivity.of: missing"},
           {"conductivity={table=[[0,1],[1,0]], of='T'}", "table.1: expected a positive number"},
           {"conductivity={along=2, direction=[1,0,0]}", "across: missing"},
           {"conductivity={along='T', across=1, direction=[1,0,0]}", "'T' makes no sense"},
           {"conductivity={along=2, across=1, direction=[0,0,0]}", "expected a direction"},
           {"conductivity={along={array='k', unit='W/mK'}, across=1, direction=[1,0,0], "
            "unit='W/mK'}",
            "not both"},
           {"regions=[{region='tip'}]", "at least one property"},
           {"regions=[{density=1}]", "region: missing"},
           {"regions=[{region='tip', diffusivity=1}]", "has a conductivity"},
           {"regions={region='tip', density=1}", "[[material.regions]]"}}) {
    const Overrides overrides{std::string("material.") + assignment};
    EXPECT_TRUE(test::refuses([&] { read(wall, overrides); }, {advice})) << assignment;
  }
  EXPECT_TRUE(refused_override("material.regions=[{region='all', density=1}]", {"diffusivity"}));
}

TEST_F(ConfigConditions, ComeInEveryType) {
  const Config config = read(wall + every_condition);
  const auto& conditions = config.problem.conditions;
  ASSERT_EQ(conditions.size(), 6);
  EXPECT_EQ(conditions[0].name, "0");
  EXPECT_EQ(conditions[0].region, "boundary");
  EXPECT_EQ(conditions[0].value.key, "conditions.0.temperature");
  EXPECT_EQ(conditions[1].name, "air");
  EXPECT_EQ(conditions[1].type, ConditionType::convection);
  EXPECT_DOUBLE_EQ(evaluated(conditions[1].value), 10);
  EXPECT_EQ(evaluated(conditions[1].ambient, {{0, 0, 3}}), 23);
  EXPECT_EQ(conditions[1].ambient.key, "conditions.1.ambient");
  EXPECT_EQ(conditions[1].sides, 2);
  EXPECT_EQ(conditions[2].sides, 1);
  EXPECT_EQ(evaluated(conditions[2].value, {.temperature = 250}), 0.75);
  EXPECT_DOUBLE_EQ(evaluated(conditions[3].value, {.position = {2, 0, 0}, .temperature = 3}), 6e4);
  EXPECT_EQ(evaluated(conditions[4].value), -3);
  EXPECT_DOUBLE_EQ(evaluated(conditions[5].value), 0.1);
  EXPECT_TRUE(config.place_of("conditions.1.region").ends_with("case.toml:22"));
  EXPECT_TRUE(
      test::mentions(config.resolved_json, {R"("of":"t","interpolation":"linear"},"name":"0")",
                                            R"("type":"convection")", R"("name":"2","sides":1)"}));
}

TEST_F(ConfigConditions, AreOverriddenByNameOrIndex) {
  const Problem problem =
      read(wall + every_condition, {"conditions.air.h=25", "conditions.4.power=7"}).problem;
  EXPECT_EQ(evaluated(problem.conditions.at(1).value), 25);
  EXPECT_EQ(evaluated(problem.conditions.at(4).value), 7);
}

TEST_F(ConfigConditions, AreRefusedWhereTheyMakeNoSense) {
  for (const auto& [assignment, advice] : std::vector<std::pair<const char*, const char*>>{
           {"0.h=1", "name, type, region, temperature"},
           {"3.sides=2", "no such key"},
           {"0.type=dirichlet", "\"fixed\""},
           {"0.region=tipp", "did you mean \"tip\""},
           {"0={type='fixed', temperature=1}", "region: missing"},
           {"0={type='convection', region='all', h=1}", "ambient: missing"},
           {"1.name='0'", "already a condition"},
           {"1.sides=3", "1 or 2"},
           {"1.h=-1", "0 or more"},
           {"1.h={value=1, unit='W/m^2'}", "W/(m^2 K)"},
           {"1.ambient=T", "'T' makes no sense"},
           {"1.ambient=-274", "absolute zero"},
           {"1.ambient={value=300, unit='K'}", "temperature_unit"},
           {"0.temperature.of=T", "cannot depend on T"},
           {"0.temperature.table.1.1=-300", "absolute zero"},
           {"2.emissivity=1.01", "0 to 1"},
           {"3.flux=1e308*10", "finite"},
           {"4.power=x", "'x' makes no sense"},
           {"4.power={array='p'}", "cannot vary over the surface"}}) {
    const Overrides overrides{std::string("conditions.") + assignment};
    EXPECT_TRUE(test::refuses([&] { read(wall + every_condition, overrides); }, {advice}))
        << assignment;
  }
  EXPECT_TRUE(refused(wall.substr(wall.find('\n')) + every_condition,
                      {"conditions.2.type", "temperature_unit"}));
  EXPECT_TRUE(refused(minimal + every_condition, {"conditions.1.type", "thickness"}));
}

TEST_F(ConfigTime, HasNoLongestStepUnlessOneIsGiven) {
  const auto max_step = [&](const Overrides& overrides) {
    return read(wall + every_condition, overrides).problem.time.max_step;
  };
  EXPECT_FALSE(max_step({"conditions.4.power=t<1"}));
  EXPECT_EQ(max_step({"conditions.4.power=t<1", "time.max_step=2"}), 2);
}

TEST_F(ConfigTime, DoesNotExistInASteadyState) {
  const std::string steady =
      "[geometry]\nfile = 'mask.nii'\n[material]\ndiffusivity = '1 + T'\n[time]\nsteady = true\n";
  const Problem problem = read(steady, {"solver.method=implicit"}).problem;
  EXPECT_TRUE(problem.time.steady);
  EXPECT_EQ(problem.time.frame_times, std::vector{0.0});
  EXPECT_TRUE(problem.initial.empty());
  EXPECT_EQ(read(steady, {"initial.temperature=3"}).problem.initial.size(), 1);
  for (const char* assignment :
       {"time.end=1", "time.frames=1", "time.times=[1]", "time.step=1", "time.max_step=1",
        "solver.method=rkc", "material.diffusivity=1+t", "measured.column=max",
        "conditions=[{type='fixed', region='all', temperature={table=[[0,1]]}}]"}) {
    EXPECT_TRUE(test::refuses([&] { read(steady, {assignment}); }, {"--set", "steady state"}))
        << assignment;
  }
}

}  // namespace
}  // namespace surfheat
