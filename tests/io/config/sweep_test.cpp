#include "io/config/sweep.hpp"

#include <fmt/core.h>

#include "io/config/case_names.hpp"
#include "tests/io/config/config_fixture.hpp"

namespace surfheat::test {
namespace {

using Texts = std::vector<std::string>;

class ConfigSweep : public ConfigTest {
 protected:
  Sweep sweep(const std::string& text, const Overrides& overrides = {}) {
    return {source(text, overrides), notices};
  }
  Sweep lists(const std::string& lines, const Overrides& overrides = {}) {
    return sweep(cooled + "[sweep]\n" + lines, overrides);
  }
  Sweep table(std::string_view text) {
    folder.write("cases.csv", text);
    return lists("cases = 'cases.csv'");
  }
  Sweep pattern(const std::string& text, const std::string& more = "") {
    return sweep(changed("file", "file = '" + text + "'") + more);
  }
  void touch(std::initializer_list<const char*> names) {
    for (const char* name : names) {
      std::filesystem::create_directories((folder / name).parent_path());
      folder.write(name, "");
    }
  }
  ::testing::AssertionResult refused_lists(const std::string& lines, Words words) {
    return refuses([&] { lists(lines); }, words);
  }
  ::testing::AssertionResult refused_table(std::string_view text, Words words) {
    return refuses([&] { table(text); }, words);
  }

  const std::string cooled =
      wall +
      "[[conditions]]\nname = 'air'\ntype = 'convection'\nregion = 'all'\nh = 1\nambient = 0\n";
};

TEST_F(ConfigSweep, ACaseIsTheConfigWithItsValuesSet) {
  const Sweep cases = lists(
      "'material.thickness' = [{ value = 2, unit = 'mm' }, 0.5]\n"
      "conditions.air.h = ['1 + t', 7]\n"
      "geometry.labels = [[1, 2]]\n");
  EXPECT_EQ(cases.keys(), (Texts{"material.thickness", "conditions.air.h", "geometry.labels"}));
  EXPECT_EQ(cases.names(), (Texts{"thickness=2mm_h-1_labels=1,2", "thickness=2mm_h-2_labels=1,2",
                                  "thickness=0.5_h-1_labels=1,2", "thickness=0.5_h-2_labels=1,2"}));
  EXPECT_EQ(cases.values(0), (Texts{R"({ value = 2, unit = "mm" })", "1 + t", "[1, 2]"}));
  EXPECT_EQ(cases.config(1, notices).resolved_json,
            read(cooled, {"material.thickness=0.002", "conditions.0.h=7", "geometry.labels=[1,2]"})
                .resolved_json);
}

TEST_F(ConfigSweep, AListMayHaveOneUnitForAllItsValues) {
  const Sweep cases = lists("'material.thickness' = { value = [2, 5], unit = 'mm' }");
  EXPECT_EQ(cases.names(), (Texts{"thickness=2mm", "thickness=5mm"}));
  EXPECT_EQ(cases.config(1, notices).resolved_json,
            read(cooled, {"material.thickness=0.005"}).resolved_json);
  EXPECT_EQ(lists("time.step = { value = [2], unit = ['s', 'min'] }").names().size(), 2U);
}

TEST_F(ConfigSweep, NamesTakeAsMuchOfAKeyAsTellsItApart) {
  EXPECT_EQ(lists("regions.a.sphere.radius = [1]\nregions.b.sphere.radius = [2]\n"
                  "time.step.value = [3]\ngeometry.file = ['a/b.stl']")
                .names(),
            Texts{"a.sphere.radius=1_b.sphere.radius=2_step=3_file=b.stl"});
}

TEST_F(ConfigSweep, OverridesReplaceAListButNotASweptValue) {
  const std::string lines = "'time.end' = [1, 2]";
  EXPECT_EQ(lists(lines, {"sweep.time.end=[5]"}).names(), Texts{"end=5"});
  EXPECT_EQ(lists(lines, {R"(sweep."time.end"=[6])"}).names(), Texts{"end=6"});
  EXPECT_TRUE(refuses([&] { lists(lines, {"time.end=3"}); }, {"time.end", "is swept"}));
}

TEST_F(ConfigSweep, RefusesListsThatCannotBeCrossed) {
  EXPECT_TRUE(refused_lists("time.end = 5", {"case.toml:22", "sweep.time.end", "a list"}));
  EXPECT_TRUE(refused_lists("time.end = [1, 2, 1.0]", {"twice"}));
  EXPECT_TRUE(refused_lists("case = 'a.csv'", {"did you mean 'cases'"}));
  EXPECT_TRUE(refused_lists("cases = 'none.csv'", {"sweep.cases", "cannot find"}));
  EXPECT_TRUE(refused_lists("conditions.ari.h = [1]", {"case.toml:22", "no item 'ari'"}));
  EXPECT_TRUE(refused_lists("conditions.air.h = [1]\nconditions.0.h = [2]", {"swept too"}));
  EXPECT_TRUE(refused_lists("solver.backend = ['cpu']", {"cannot be swept"}));
  EXPECT_TRUE(refused_lists("output.directory = ['a']", {"cannot be swept"}));
  std::string many;
  for (int key = 0; key < 64; ++key) {  // Their product is 0 in 64 bits.
    many += fmt::format("regions.r{}.where = ['x', 'y']\n", key);
  }
  EXPECT_TRUE(refused_lists(many, {"the limit is 100000"}));
}

TEST_F(ConfigSweep, ReadsATableAsSpreadsheetsSaveIt) {
  for (const std::string_view text :
       {",name,time.end,geometry.labels\n0,007,0.5,\"[1, 2]\"\n1,b,,\n",
        "name,time.end,geometry.labels\n007,0.5,\"[1, 2]\"\nb,,\n",
        "\xEF\xBB\xBFOur study;;\r\n\r\nName;time.end;geometry.labels\r\n007;0,5;[1, 2]\r\nb;;\r\n",
        "# note\ntime.end\tname\tgeometry.labels\t\n 0.5\t007\t[1, 2]\t\n# c\t1\t1\n\tb\t\t"}) {
    const Sweep cases = table(text);
    EXPECT_EQ(cases.names(), (Texts{"007", "b"})) << text;
    EXPECT_EQ(cases.values(0), (Texts{"0.5", "[1, 2]"}));
    EXPECT_EQ(cases.config(0, notices).problem.time.frame_times.back(), 0.5);
    EXPECT_EQ(cases.config(1, notices).problem.time.frame_times.back(), 60);
  }
  EXPECT_EQ(table("time.end\n1\n2\n").names(), (Texts{"case_001", "case_002"}));
}

TEST_F(ConfigSweep, WarnsOfACommentThatCouldBeACase) {
  EXPECT_EQ(table("name,time.end\n# Controls\na,1\n").names(), Texts{"a"});
  EXPECT_EQ(notices.warnings, "");
  EXPECT_EQ(table("name,time.end\n#b,1\na,1\n").names(), Texts{"a"});
  EXPECT_TRUE(mentions(notices.warnings, {"cases.csv:2", "#b", "comment"}));
  EXPECT_EQ(table("time.end,time.frames\n#1,1\n2,1\n").names(), Texts{"case_001"});
}

TEST_F(ConfigSweep, ANumberedNameIsACaseAndATotalIsNone) {
  EXPECT_EQ(table("name,time.end\n#1,1\n#2 hot,2\nref,3\nTotal,6\n").names(),
            (Texts{"_1", "_2 hot", "ref"}));
  EXPECT_EQ(table("time.end,time.frames\n1,2\nSum:,2\n").names(), Texts{"case_001"});
}

TEST_F(ConfigSweep, ATableMayHaveRemarksAndHeadingsInAnyCase) {
  const Sweep cases = table(
      "#,NAME,Remarks,Time.End,CONDITIONS.AIR.H,Regions.Tip.Where,# by,My notes\n"
      "1,a,\"first, cold\",5,7,x > 0,Jo\n,,only a remark,,,,,\nNote: at 20 C\n");
  EXPECT_EQ(cases.names(), Texts{"a"});
  EXPECT_EQ(
      cases.config(0, notices).resolved_json,
      read(cooled, {"time.end=5", "conditions.air.h=7", "regions.tip.where=x > 0"}).resolved_json);
}

TEST_F(ConfigSweep, ATablesUnitsAreConverted) {
  const std::string expected =
      read(cooled, {"time.end=90", "conditions.air.ambient=0"}).resolved_json;
  for (const std::string_view text :
       {"time.end (min),conditions.air.ambient [K]\n1.5,273.15\n",
        "name,time.end,conditions.air.ambient\n,min,K\na,1.5,273.15\n",
        "time.end;conditions.air.ambient\n1,5 min;0 °C\n"}) {
    const Sweep cases = table(text);
    EXPECT_EQ(cases.names().size(), 1U) << text;
    EXPECT_EQ(cases.values(0).at(0), "1.5 min");
    EXPECT_EQ(cases.config(0, notices).resolved_json, expected) << text;
  }
  EXPECT_EQ(table("name,time.end\n,-\na,\"1,200.5\"\n").values(0), Texts{"1200.5"});
  EXPECT_EQ(table("geometry.unit\nmm\nm\n").names().size(), 2U);
  EXPECT_TRUE(refused_table("time.end (moons)\n1\n", {"time.end (moons)", "unknown unit"}));
  EXPECT_TRUE(refused_table("geometry.max_edge (mm)\n1\n", {"max_edge (mm)", "no unit"}));
  EXPECT_TRUE(refuses([&] { table("time.end (kg)\n1\n").config(0, notices); }, {"time.end", "kg"}));
}

TEST_F(ConfigSweep, DeepNestingIsRefusedWhereverItIsWritten) {
  for (const std::string part : {"a.", "'a,'.", R"("\"=" . )"}) {
    std::string key;
    for (int i = 0; i < 30'000; ++i) {
      key += part;
    }
    key += 'a';
    const std::string braces = "{" + key + " = 1}";
    EXPECT_TRUE(refused(minimal + key + " = 1", {"case.toml:9", "32 parts"}));
    EXPECT_TRUE(refused(minimal + "x = ''''''' \n[" + key + "]", {"case.toml:10", "32 parts"}));
    EXPECT_TRUE(refused_override("time.end=" + braces, {"--set", "32 parts"}));
    if (part == "a.") {
      EXPECT_TRUE(refused_override(key + "=1", {"--set", "32 parts"}));
      EXPECT_TRUE(refused_override("time.end=1\n" + key + "=1", {"time.end"}));
      EXPECT_TRUE(refused_lists("'" + key + "' = [1]", {"32 parts"}));
      EXPECT_TRUE(refused_table(key + "\n1\n", {"cases.csv:1", "32 parts"}));
      EXPECT_TRUE(refused_table("time.end\n" + braces, {"cases.csv:2", "32 parts"}));
    }
  }
  EXPECT_TRUE(refused(minimal + "x = " + std::string(30'000, '['), {"32 levels"}));
  const std::string dots(100, '.');
  EXPECT_EQ(read(minimal + "# " + dots + "\n[output]\ndirectory = 'a" + dots + "'")
                .problem.time.frame_times.back(),
            60);
}

TEST_F(ConfigSweep, RefusesATableThatCouldBeMisread) {
  EXPECT_TRUE(refused_table("", {"cases.csv", "no case"}));
  EXPECT_TRUE(refused_table("name,time.end\n", {"no case"}));
  EXPECT_TRUE(refused_table("name,time.end\na,1\na,2\n", {"cases.csv:3", "also on line 2"}));
  EXPECT_TRUE(refused_table("name,time.end\na,0,5\n", {"cases.csv:2", "column 3"}));
  EXPECT_TRUE(refused_table("name,time.end\na\n", {"ends before", "time.end"}));
  EXPECT_TRUE(refused_table("name,time.end\na,\"1,234\"\n", {"thousands"}));
  EXPECT_TRUE(refused_table("name;time.end\na;1.234\nb;0,5\n", {"thousands"}));
  EXPECT_TRUE(refused_table("time.end,time.end\n1,2\n", {"swept too"}));
  EXPECT_TRUE(refused_table("name,age\na,30\n", {"cases.csv:1", "'age'", "a whole key"}));
  EXPECT_TRUE(refused_table(",time.end\na,1\n", {"cases.csv:2", "column 1"}));
  EXPECT_TRUE(refused_table("geometry.labels\n[1\n", {"cases.csv:2", "'[1'", "TOML list"}));
}

TEST_F(ConfigSweep, ATablesPathsStartAtItsOwnFolder) {
  touch({"study/mask.nii", "study/data.gii"});
  folder.write("study/cases.csv", "geometry.file,initial.temperature\nmask.nii,{file='data.gii'}");
  const Config config = lists("cases = 'study/cases.csv'").config(0, notices);
  EXPECT_EQ(config.geometry.file, folder / "study/mask.nii");
  EXPECT_EQ(config.inputs.vertex_files.at(0).file, folder / "study/data.gii");
  EXPECT_TRUE(mentions(notices.warnings, {"cases.csv:2", "mask.nii beside the config"}));
}

TEST_F(ConfigSweep, ATablesPathIsAlsoSoughtBesideTheConfig) {
  touch({"study/a.nii"});
  std::filesystem::create_symlink("lost", folder / "study/mask.nii");
  folder.write("study/cases.csv", "geometry.file\nstudy/a.nii\nmask.nii");
  const Sweep cases = lists("cases = 'study/cases.csv'");
  EXPECT_EQ(cases.config(0, notices).geometry.file, folder / "study/a.nii");
  EXPECT_TRUE(mentions(notices.notes, {"cases.csv:2", "beside the config"}));
  EXPECT_TRUE(refuses([&] { cases.config(1, notices); }, {"cannot find", "study/mask.nii"}));
}

TEST_F(ConfigSweep, AListOfGeometriesMayHoldPatterns) {
  touch({"m/a.stl", "m/b.stl"});
  EXPECT_EQ(lists("geometry.file = 'm/*.stl'").names(), (Texts{"a", "b"}));
  const Sweep cases = lists("'geometry.file' = ['m/*.stl', 'mask.nii']");
  EXPECT_EQ(cases.names().size(), 3U);
  EXPECT_EQ(cases.config(1, notices).geometry.file, folder / "m/b.stl");
  EXPECT_EQ(cases.config(2, notices).geometry.file, folder / "mask.nii");
  EXPECT_TRUE(refused_lists("geometry.file = ['m/*.ply']", {"case.toml:22", "no file matches"}));
}

TEST_F(ConfigSweep, APatternsCasesAreSortedAndNamedAfterWhatVaries) {
  touch({"m/b.nii.gz", "m/a.nii.gz", "m/.c.nii.gz", "s2/s2_x.stl", "s1/s1_x.stl", "s1/lh.pial",
         "s1/lh.white", "s1/deep/y.stl", "odd[1].stl"});
  EXPECT_EQ(pattern("m/*.nii.gz").names(), (Texts{"a", "b"}));
  EXPECT_EQ(pattern("m/*.nii.gz").config(1, notices).geometry.file, folder / "m/b.nii.gz");
  EXPECT_EQ(pattern("s?/*_x.stl").names(), (Texts{"s1_x", "s2_x"}));
  EXPECT_EQ(pattern("s1/lh.*").names(), (Texts{"lh.pial", "lh.white"}));
  EXPECT_EQ(pattern("s1/**/*.stl").names(), (Texts{"deep_y", "s1_x"}));
  EXPECT_EQ(pattern((folder / "s[12]/lh.pial").string()).names(), Texts{"s1"});
  EXPECT_EQ(pattern("m/*", "[sweep]\ntime.end = [1, 2]").names(),
            (Texts{"a_end=1", "a_end=2", "b_end=1", "b_end=2"}));
  EXPECT_EQ(pattern("odd[1].stl", "[sweep]\ntime.end = [1]").names(), Texts{"end=1"});
  EXPECT_TRUE(refuses([&] { pattern("m/*.stl"); }, {"case.toml:2", "no file matches"}));
}

TEST_F(ConfigSweep, NamesBecomeSafeAndDistinctFolders) {
  EXPECT_EQ(
      distinct_case_names(
          {"a/b", "a_b", "A_B", "..", "/tmp/x", "=1+1", "Sweep.csv", "Zoë 1", "x\ny."}, notices),
      (Texts{"a_b-2", "a_b", "A_B-3", "__", "_tmp_x", "_1+1", "Sweep.csv_", "Zoë 1", "x_y_"}));
  EXPECT_TRUE(mentions(notices.notes, {"a/b", "a_b-2"}));
  EXPECT_EQ(safe_case_name(std::string(199, 'a') + "ëb"), std::string(199, 'a'));
}

}  // namespace
}  // namespace surfheat::test
