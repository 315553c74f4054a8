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
    return read(wall + "[measured]\nfile = 'a.csv'\ncolumn = 'mean:tip'", overrides)
        .problem.measured.at(0);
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
           {"", "time,q\nmin,W/m2\n0,5\n0.5,7\n"},
           {"", "q,Time\n[W/m2],[Minutes]\n5,0\n7,0.5\n"},
           {"", "Operator,Jane\nq,t (minutes)\n5,0\n7,0.5\n"},
           {"", "Time,Minutes,q\n9:00:00,0,5\n9:00:30,0.5,7\n"},
           {", of = 'T'", "q,Temperature (C)\n5,0\n7,30\n"},
           {", column = 'q'", "seconds,p,Q\n0,1,5\n30,1,7\n"},
           {"", "Zeit,q\n0,5\n30,7\n"},
           {"", "Sample,Elapsed (s),q\n1,0,5\n2,30,7\n"},
           {"", ",t,q\n0,0,5\n1,30,7\n"},
           {"", "t,Flux,volts\n0,5,12\n30,7,12\n"},
           {"", "t (s),t (min),q\n0,0,5\n30,0.5,7\n"},
           {"", "t,q\n0,5\n30,7\nTotal,12\n"},
           {", column = 'q'", "t,p,q (W/m2)\n0,1,5\n30,1,7\n"},
           {", column = 2", "0,1,5\n30,1,7\n"}}) {
    const Table read_back = table("table = 'a.csv'" + keys, csv);
    EXPECT_EQ(read_back.knots, (Numbers{0, 30})) << csv;
    EXPECT_EQ(read_back.values, (Numbers{5, 7})) << csv;
  }
  EXPECT_TRUE(test::mentions(
      notices.notes, {"\"Time (min)\" are converted to seconds", "from the column \"Zeit\""}));
}

/// Of a conversion or two.
constexpr double rounding = 1e-9;

TEST_F(ConfigCurves, AValuesUnitIsConvertedWhereverItStands) {
  for (const char* csv : {"t,q (kW/m^2)\n0,2\n",
                          "t,q [kW m-2]\n0,2\n",
                          "t,q / kW m-2\n0,2\n",
                          "t,q/(kW/m2)\n0,2\n",
                          "t,flux_kW_m2\n0,2\n",
                          "t,flux_kW_per_m2_avg\n0,2\n",
                          "t,q in kW/m²\n0,2\n",
                          "t;q (kW/m\xB2)\n0;2\n",
                          "t,kW/m2\n0,2\n",
                          "t,q(t) (lamp 1) [W/cm2]\n0,0.2\n",
                          "t,q\ns,kW/m2\n0,2\n",
                          "t,q\n,[kW/m2]\n0,2\n",
                          "t,q\n0,2 kW/m2\n",
                          "0 s,2kW/m2\n",
                          "t;q\n0;0,2 W/cm2\n",
                          "s,kW/m2\nt,q\n0,2\n",
                          "t,q <kW/m2>\n0,2\n",
                          "t,q,unit\n0,2,kW/m2\n",
                          "0 2 kW/m2\n",
                          "t (s) q (kW m-2)\n0 2\n",
                          "# t (s), q (kW/m2)\n0.0,2\n",
                          "t,q（kW/m2）\n0,2\n",
                          "t,q (W/m2)\n0,2 kW/m2\n"}) {
    EXPECT_NEAR(table("table = 'a.csv'", csv).values.at(0), 2000, rounding) << csv;
  }
  EXPECT_EQ(table("table = 'a.csv'", "t,q\n0,0\n1,5 W/m2\n2,1 kW/m2\n").values,
            (Numbers{0, 5, 1000}));
  for (const char* name : {"q_in", "q_w", "q min", "flux_2", "q (-)"}) {
    EXPECT_EQ(table("table = 'a.csv'", std::string("t,") + name + "\n0,2\n").values, Numbers{2})
        << name;
  }
}

TEST_F(ConfigCurves, AUnitInTheConfigCountsOnce) {
  for (const char* csv :
       {"t,q\n0,2\n", "t,q (kW/m2)\n0,2\n", "t,q (lamp)\n0,2\n", "t,q\n0,2000 W/m2\n"}) {
    const Value value = flux("table = 'a.csv', unit = 'kW/m^2'", csv);
    EXPECT_EQ(value.scale * std::get<Table>(value.source).values.at(0), 2000) << csv;
  }
}

TEST_F(ConfigCurves, TimesAndTemperaturesAreConverted) {
  for (const char* csv :
       {"time_d,q\n0.5,1\n", "t/h,q\n12,1\n", "q,Hours\n1,12\n", "t,q\nhr\n12.0,1\n",
        "t,q\nh,\n12,1\n", "TimeMin,q\n720,1\n", "Time..h.,q\n12,1\n", "t,q\n12 h,1\n",
        "q,Dauer [h]\n1,12\n", "time_hr_rel,q\n12,1\n"}) {
    EXPECT_EQ(table("table = 'a.csv'", csv).knots, Numbers{43200}) << csv;
  }
  for (const char* csv :
       {"T (K),q\n373.15,1\n", "T_K,q\n373.15,1\n", "q,temp_f\n1,212\n", "TempF,q\n212,1\n",
        "T (deg F),q\n212,1\n", "T,q\n212 °F,1\n", "T °C,q\n100,1\n", "T,q\nK,W/m2\n373.15,1\n",
        "q,Kelvin\n1,373.15\n", "T (K),T (C),q\n373.15,100,1\n", "T_c,q\n100,1\n"}) {
    EXPECT_NEAR(table("table = 'a.csv', of = 'T'", csv).knots.at(0), 100, rounding) << csv;
  }
}

TEST_F(ConfigCurves, WhatCouldBeMisreadIsRefusedByItsHeading) {
  for (const auto& [keys, csv, heading] : std::vector<std::array<const char*, 3>>{
           {"", "t (frames),q\n2,5\n", "t (frames)"},
           {"", "time_fortnights,q\n2,5\n", "time_fortnights"},
           {"", "t,q\nticks,W/m2\n2,5\n", "t (ticks)"},
           {"", "t,q (suns)\n2,5\n", "q (suns)"},
           {"", "t,q (kW)\n2,5\n", "q (kW)"},
           {"", "t,q_kW\n2,5\n", "q_kW"},
           {"", "Month,q\n2,5\n", "Month"},
           {"", "t,duty%\n2,5\n", "duty%"},
           {"", "t,q_mV\n2,5\n", "q_mV"},
           {"", "t,q x 10^3 (W/m2)\n2,5\n", "q x 10^3"},
           {"", "t,q (W/m2)\ns,kW/m2\n2,5\n", "q (W/m2)"},
           {"", "t,q\n0,1 kW/m2\n1,500\n", "\"q\""},
           {"", "t,q,volts\n0,1 sun,12\n1,2 suns,12\n", "\"q\""},
           {"", "t,flux,volts\n0,,12\n1,,12\n", "\"flux\""},
           {"", "t,flux,flux_2\n0,1,2\n", "flux_2"},
           {"", "Sample,q\n1,5\n2,7\n", "Sample"},
           {"", "Sample,t\n1,5\n2,7\n", "Sample"},
           {"", "T,q\n20,5\n", "\"T\""},
           {"", "time,elapsed,q\n100,0,5\n130,30,7\n", "elapsed"},
           {"", "time min q kW/m2\n0 5\n", "4 words"},
           {", column = 'q'", "Lfd,Zeit,q\n1,0,5\n2,30,7\n", "Lfd"},
           {", column = 'q'", "Date,p,q\n2024-01-01,0,5\n2024-01-02,1,7\n", "Date"},
           {", unit = 'kW/m2'", "t,q (W/m2)\n2,5\n", "q (W/m2)"},
           {", of = 'T'", "T_f,q\n2,5\n", "T_f"},
           {", of = 'T'", "T_in,T_out,q\n2,9,5\n", "T_out"}}) {
    EXPECT_TRUE(
        test::refuses([&, k = keys, c = csv] { flux(std::string("table = 'a.csv'") + k, c); },
                      {"conditions.0.flux", "a.csv", heading}))
        << csv;
  }
}

TEST_F(ConfigCurves, MeasuredDataComesInTheUnitOfItsHistory) {
  EXPECT_NEAR(measured("t,tip (K)\n1,300\n").values.at(0), 26.85, rounding);
  EXPECT_NEAR(measured("t,a,mean:tip (°C)\n1,0,20\n", {"temperature_unit=K"}).values.at(0), 293.15,
              rounding);
  EXPECT_EQ(measured("t,P (mW)\n1,500\n", {"measured.column=power:a"}).values, Numbers{0.5});
  EXPECT_EQ(measured("t,E (kJ)\n1,2\n", {"measured.column=energy"}).values, Numbers{2000});
  EXPECT_EQ(measured("t,probe:tc_f\n1,2\n", {"measured.column=probe:tc_f"}).values, Numbers{2});
}

TEST_F(ConfigCurves, AFieldWithNoUnitTakesAnyButOneOfTemperature) {
  const auto values = [&](std::string_view csv) {
    folder.write("a.csv", csv);
    return read(minimal + "[measured]\nfile = 'a.csv'\ncolumn = 'mean'")
        .problem.measured.at(0)
        .values;
  };
  EXPECT_EQ(values("t,Intensity (a.u.)\n1,2\n"), Numbers{2});
  EXPECT_EQ(values("t,F\n1,2\n"), Numbers{2});
  EXPECT_TRUE(test::refuses([&] { values("t,T (K)\n1,2\n"); }, {"T (K)", "temperature_unit"}));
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
