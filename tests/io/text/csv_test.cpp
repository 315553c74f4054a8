#include "io/text/csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "io/text/base64.hpp"
#include "tests/support/files.hpp"
#include "tests/support/messages.hpp"

namespace surfheat {
namespace {

using namespace std::string_view_literals;

/// "a: 1 2 | b: 3 4".
std::string read(std::string_view bytes) {
  const test::ScratchFolder folder;
  std::vector<std::string> columns;
  const LabelledCsv table = read_labelled_csv(folder.write("t.csv", bytes), {});
  columns.reserve(table.columns.size());
  for (const CsvColumn& column : table.columns) {
    columns.push_back(fmt::format("{}: {}", column.name, fmt::join(column.values, " ")));
  }
  return fmt::format("{}", fmt::join(columns, " | "));
}

TEST(Csv, ReadsOneTableHoweverItWasSaved) {
  for (const std::string_view bytes : {
           "t,T\n0.5,1234.5\n2,-3\n",
           "\xEF\xBB\xBFt,T\r\n0.5,1234.5\r\n\r\n,\r\n2,-3",
           "t, T\r5e-1, +1234.5\r2, -3\r",
           "t;T;\n0,5;1.234,5;\n2;\u22123;\n",
           "sep=;\nt;T\n0.5;1 234.5\n2;-3\n",
           "t,T\ns,K\n0.5,1234.5\n2,-3\n",
           "t\tT\n0,5\t1234,5\n2\t-3\n",
           "\"t\",\"T\"\n\"0.5\",\"1,234.5\"\n\"2\",\"-3\"\n",
           "Run 3, probe A\nExported 2024\n\nt,T\n0.5,1234.5\n# pause\n2,-3\n",
           "Operator,Jane\nt,T\n0.5,1234.5\n2,-3\n",
           "2024\nt,T\n0.5,1234.5\n2,-3\n",
           "Subject;12;\nt;note;T\n0,5;a;1234,5\n2;b;-3\n",
           "# t T\n  0.5   1234.5\n  2.0  -3.0  \n",
           "t,note,T\n0.5,\"a, \"\"b\"\"\nc\",1234.5\n2,d,-3\n",
       }) {
    EXPECT_EQ(read(bytes), "t: 0.5 2 | T: 1234.5 -3") << bytes;
  }
}

TEST(Csv, KeepsNamesInAnyEncoding) {
  EXPECT_EQ(read("\xFF\xFE\xB5\0m\0\n\0"
                 "1\0"sv),
            "µm: 1");
  EXPECT_EQ(read("\xFE\xFF\0\xB5\0m\0\n\0"
                 "1"sv),
            "µm: 1");
  EXPECT_EQ(read("\xB5m\n1"), "µm: 1");
  EXPECT_EQ(read("\x80 \x96 Jo\x92s \x9F\n1"), "€ – Jo’s Ÿ: 1");
  EXPECT_EQ(read("Z\x81rich\n1"), "Z?rich: 1");
  EXPECT_EQ(read("Subject,12\nleft,right\n1,2"), "left: 1 | right: 2");
  EXPECT_EQ(read("#,t\n1,2.5"), ": 1 | t: 2.5");
  EXPECT_EQ(read("\"a, \"\"b\"\"\",2020\n1,2"), "a, \"b\": 1 | 2020: 2");
}

TEST(Csv, MissingValuesAreNan) {
  EXPECT_EQ(read("NaN,1.5\n,2\n#N/A,NA\n4,\n"), ": nan nan nan 4 | : 1.5 2 nan nan");
  EXPECT_EQ(read("nan\n1\n"), ": nan 1");
}

TEST(Csv, TellsOneColumnFromTwoOrAsks) {
  EXPECT_EQ(read("wall thickness\n1,5\n2,25\n"), "wall thickness: 1.5 2.25");
  EXPECT_EQ(read("a,b\n1,5\n2,25\n"), "a: 1 2 | b: 5 25");
  EXPECT_EQ(read("Scan 2\n[mm]\n1.5\n2\n"), "Scan 2: 1.5 2");
  EXPECT_EQ(read("1,5\n2\n"), ": 1.5 2");
  EXPECT_EQ(read("1,5\n2,05\n"), ": 1.5 2.05");
  EXPECT_EQ(read("1,5\n2,-5\n"), ": 1 2 | : 5 -5");
  EXPECT_EQ(read("1 234\n2 345\n"), ": 1 2 | : 234 345");
  EXPECT_EQ(read("1,234;2\n"), ": 1.234 | : 2");
  EXPECT_TRUE(test::refuses([] { read("1,5\n2,25\n"); }, {"t.csv", "line 1", "add a header"}));
  EXPECT_TRUE(test::refuses([] { read("a\tb\n1,234\t2\n"); }, {"line 2", "'1,234'", "thousands"}));
}

TEST(Csv, NamesTheLineOfAFault) {
  using Case = std::pair<std::string_view, std::string_view>;
  for (const auto& [bytes, cause] : {
           Case{"a,b\n1,2\n3,x\n5,6\n7,8\n", "line 3: expected a number, but found 'x'"},
           Case{"a,b\n1,x\n3,4\n5,6\n", "line 2: expected a number, but found 'x'"},
           Case{"a\n#DIV/0!\n1\n2\n", "line 2: expected a number, but found '#DIV/0!'"},
           Case{"a,b\n1.5,2\n3", "line 3: it has 1 of the 2 cells"},
           Case{"a,b\n1,5,2,5\n", "line 1: it names 2 columns, but the rows have 4"},
           Case{"a;b\n1,5;2\n2.5;3\n", "line 3: '2.5' has another decimal mark"},
           Case{"n,a,b\np,1,?\nq,2,3\nr,3,4\n", "line 2: expected a number, but found '?'"},
           Case{"a\0\n\0"sv, "UTF-16 without a byte-order mark"},
           Case{"a,b\n", "no rows of numbers"},
           Case{"", "no rows of numbers"},
       }) {
    const std::string_view text = bytes;
    EXPECT_TRUE(test::refuses([&] { read(text); }, {"t.csv", cause})) << bytes;
  }
}

TEST(Base64, EncodesAndDecodesKnownStrings) {
  using Case = std::pair<std::string, std::string>;
  for (const auto& [bytes, text] : {Case{"f", "Zg=="}, Case{"fo", "Zm8="},
                                    Case{"foobar", "Zm9vYmFy"}, Case{"\xFB\xFF", "+/8="}}) {
    EXPECT_EQ(encode_base64(bytes), text);
    EXPECT_EQ(decode_base64(" " + text + "\n"), bytes);
  }
  EXPECT_EQ(decode_base64("Zm9v*mFy"), std::nullopt);
}

}  // namespace
}  // namespace surfheat
