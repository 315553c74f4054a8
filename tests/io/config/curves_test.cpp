#include <array>

#include "tests/io/config/config_fixture.hpp"

namespace surfheat {
namespace {

using Numbers = std::vector<double>;

class ConfigCurves : public test::ConfigTest {
 protected:
  /// A flux with these keys in its braces.
  Value flux(const std::string& keys, std::string_view csv = "") {
    folder.write("a.csv", csv);
    return read(wall + "[[conditions]]\ntype = 'flux'\nregion = 'all'\nflux = { " + keys + " }")
        .problem.conditions.at(0)
        .value;
  }

  Table table(const std::string& keys, std::string_view csv = "") {
    return std::get<Table>(flux(keys, csv).source);
  }

  MeasuredCurve measured(std::string_view csv, const Overrides& overrides = {}) {
    folder.write("a.csv", csv);
    return *read(wall + "[measured]\nfile = 'a.csv'\ncolumn = 'mean:tip'", overrides)
                .problem.measured;
  }
};

TEST_F(ConfigCurves, TablesTakeJumpsAPeriodAndAUnit) {
  const Value value = flux(
      "table = [[0, 5], [20, 5], [20, 0]], interpolation = 'step', unit = 'kW/m^2', "
      "period = { value = 1, unit = 'min' }");
  const auto& duty = std::get<Table>(value.source);
  EXPECT_EQ(duty.knots, (Numbers{0, 20, 20}));
  EXPECT_EQ(duty.values, (Numbers{5, 5, 0}));
  EXPECT_EQ(duty.interpolation, Interpolation::step);
  EXPECT_EQ(duty.period, 60);
  EXPECT_EQ(duty.of, Variable::time);
  EXPECT_EQ(value.scale, 1000);
  EXPECT_EQ(table("table = [[0, 1]], of = 'T'").of, Variable::temperature);
}

TEST_F(ConfigCurves, TablesFindTheirColumnsInAFile) {
  for (const auto& [keys, csv] : std::vector<std::pair<std::string, const char*>>{
           {"", "0,5\n30,7\n"},
           {"", "T,t\n5,0\n7,30\n"},
           {"", "q;Time (min)\n5;0\n7;0,5\n"},
           {"", "time_ms,q\n0,5\n30000,7\n"},
           {"", "time,q\nmin,W\n0,5\n0.5,7\n"},
           {"", "q,Time\n[W],[Minutes]\n5,0\n7,0.5\n"},
           {"", "Operator,Jane\nq,t (minutes)\n5,0\n7,0.5\n"},
           {"", "Time,Minutes,q\n9:00:00,0,5\n9:00:30,0.5,7\n"},
           {", of = 'T'", "q,Temperature (C)\n5,0\n7,30\n"},
           {", column = 'q'", "seconds,p,Q\n0,1,5\n30,1,7\n"},
           {", column = 2", "0,1,5\n30,1,7\n"}}) {
    const Table read_back = table("table = 'a.csv'" + keys, csv);
    EXPECT_EQ(read_back.knots, (Numbers{0, 30})) << csv;
    EXPECT_EQ(read_back.values, (Numbers{5, 7})) << csv;
  }
  EXPECT_TRUE(test::mentions(
      notices.notes, {"\"Time (min)\" are converted to seconds", "from the column \"seconds\""}));
}

TEST_F(ConfigCurves, AnUnknownUnitOfTimeDrawsAWarning) {
  table("table = 'a.csv'", "t (s),q\n0,5\n");
  EXPECT_EQ(notices.warnings, "");
  EXPECT_EQ(table("table = 'a.csv'", "t (frames),q\n2,5\n").knots, Numbers{2});
  EXPECT_TRUE(test::mentions(notices.warnings, {"t (frames)", "seconds are assumed"}));
}

TEST_F(ConfigCurves, TablesAreRefusedWhenMalformed) {
  for (const auto& [keys, csv, advice] : std::vector<std::array<const char*, 3>>{
           {"table = []", "", "expected rows"},
           {"table = [0, 50]", "", "table.0: expected a row of two"},
           {"table = [[0, nan]]", "", "finite"},
           {"table = [[1, 0], [0, 0]]", "", "table.1: t falls from 1 to 0"},
           {"table = [[1, 0], [1, 1], [1, 2]]", "", "three times"},
           {"table = [[0, 0], [3, 1]], period = 2", "", "outside the period"},
           {"table = [[0, 0]], period = 2, of = 'T'", "", "only a table of t"},
           {"table = [[0, 0]], of = 'x'", "", "\"T\" for temperature"},
           {"table = [[0, 0]], column = 1", "", "goes with file"},
           {"array = 'a', period = 1", "", "goes with table"},
           {"table = 'a.csv'", "about 0,50\n20,0\n40,1\n", "mixes text and numbers"},
           {"table = 'a.csv'", "Time,p,q\n0:00,1,2\n0:30,3,4\n",
            "write the times as plain numbers"},
           {"table = 'a.csv'", "1\n2\n", "only one column"},
           {"table = 'a.csv'", "t,q\n0,1\n1,\n2,1\n", "a.csv, row 2"},
           {"table = 'a.csv'", "t,p,q\n0,1,2\n", R"(0 "t", 1 "p", 2 "q")"},
           {"table = 'a.csv', column = 'r'", "t,p,q\n0,1,2\n", "no column is named \"r\""},
           {"table = 'a.csv', column = 'p'", "t,p,p\n0,1,2\n", "several columns are named"},
           {"table = 'a.csv', column = 3", "t,p,q\n0,1,2\n", "no column 3"},
           {"table = 'a.csv', column = 0", "t,p,q\n0,1,2\n", "holds the times"}}) {
    EXPECT_TRUE(test::refuses([&, k = keys, c = csv] { flux(k, c); },
                              {"case.toml:18: conditions.0.flux", advice}))
        << keys;
  }
}

TEST_F(ConfigCurves, MeasuredDataFindsItsColumn) {
  EXPECT_EQ(measured("time,min,mean:tip\n1,2,3\n").values, Numbers{3});
  EXPECT_EQ(measured("signal,time\n3,1\n").values, Numbers{3});
  EXPECT_EQ(measured("t,a,mean:tip\n1,2,3\n", {"measured.file_column=a"}).values, Numbers{2});
  EXPECT_TRUE(test::refuses([&] { measured("t,a,b\n1,2,3\n"); }, {"measured.file", "file_column"}));
}

TEST_F(ConfigCurves, MeasuredDataKeepsOnlyValuesWithinTheRun) {
  const MeasuredCurve curve = measured("t,v\n-1,9\n5,2\n0,1\n7,\n60.00000000000001,3\n61,9\n");
  EXPECT_EQ(curve.column, "mean:tip");
  EXPECT_EQ(curve.times, (Numbers{0, 5, 60}));
  EXPECT_EQ(curve.values, (Numbers{1, 2, 3}));
  EXPECT_TRUE(test::mentions(notices.warnings, {"2 of its 5 times", "-1 to 61 s"}));
  EXPECT_TRUE(test::refuses([&] { measured("t,v\n61,1\n"); }, {"none of its times"}));
  EXPECT_TRUE(test::refuses([&] { measured("t,v\n1,1\n,2\n"); }, {"row 2", "missing"}));
}

}  // namespace
}  // namespace surfheat
