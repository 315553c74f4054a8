#include "io/config/curve_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/words.hpp"
#include "io/config/paths.hpp"
#include "io/config/values.hpp"
#include "io/text/csv_cells.hpp"
#include "io/text/csv_number.hpp"
#include "io/text/encoding.hpp"
#include "io/text/headings.hpp"
#include "io/text/numbers.hpp"

namespace surfheat::config {
namespace {

/// To `read_labelled_csv`, rows such as "20,5" may be one column with decimal commas. A curve has
/// two.
LabelledCsv read_columns(const std::filesystem::path& file) {
  const std::string text = read_text(file);
  const CsvCells cells(text, ',');
  std::vector<CsvColumn> pairs(2);
  for (std::size_t row = 0; row < cells.row_count(); ++row) {
    const auto knot = parse_number(cells[row].front());
    const auto value = parse_number(cells[row].back());
    if (cells[row].size() != 2 || !knot || !value) {
      return read_labelled_csv(file, {});
    }
    pairs[0].values.push_back(*knot);
    pairs[1].values.push_back(*value);
  }
  return pairs[0].values.empty() ? read_labelled_csv(file, {}) : LabelledCsv{pairs};
}

bool has_word(std::string_view name, std::initializer_list<std::string_view> wanted) {
  return std::ranges::any_of(words_of(name),
                             [&](auto& word) { return std::ranges::count(wanted, word) > 0; });
}

/// Such as "elapsed" and "since start", which tell neither of a unit nor of some other time.
bool is_plain_word_of_time(const std::string& word) {
  return has_word(
      word, {"t", "time", "times", "elapsed", "elapsedtime", "stamp", "timestamp", "rel",
             "relative", "total", "run", "test", "sim", "simulation", "since", "from", "start"});
}

/// How clearly a name, less its unit, is the variable's.
enum class Likeness { none, partial, whole };

Likeness likeness_to(Variable variable, const std::string& name) {
  const std::string_view first = std::string_view(name).substr(0, name.find_first_of(" _"));
  const std::vector<std::string> words = words_of(name);
  const bool is_time = variable == Variable::time;
  if (is_time ? first != "t" &&
                    !has_word(name, {"time", "times", "elapsed", "elapsedtime", "timestamp"})
              : first != "T" && !has_word(name, {"temperature", "temp"})) {
    return Likeness::none;
  }
  const bool is_whole =
      is_time ? std::ranges::all_of(words, is_plain_word_of_time) : words.size() == 1;
  return is_whole ? Likeness::whole : Likeness::partial;
}

/// Finds the two columns of a curve among a file's.
class CurveFinder {
 public:
  CurveFinder(LabelledCsv csv, const Setting& path, const CurveColumns& wanted,
              const Context& context)
      : columns_(std::move(csv.columns)),
        others_(std::move(csv.others)),
        path_(path),
        wanted_(wanted),
        notices_(context.notices),
        knot_unit_(wanted.of == Variable::time ? WantedUnit{"s", parse_unit("s")}
                                               : field_unit(context.problem.temperature_unit)),
        plural_(wanted.of == Variable::time ? "times" : "temperatures") {
    std::ranges::transform(columns_, std::back_inserter(names_), &CsvColumn::name);
  }

  Curve read(const std::optional<Setting>& choice) const {
    const std::vector<std::size_t> named = named_knots();
    if (named.empty()) {
      refuse_knots_of_text();
    }
    if (columns_.size() < 2) {
      refuse_values_of_text();
      path_.fail(
          fmt::format("{} reads as only one column of numbers: expected the {}, then the "
                      "values, under a header that names both",
                      path_.text(), plural_));
    }
    const std::optional<std::size_t> chosen =
        choice ? std::optional(chosen_values(*choice)) : std::nullopt;
    std::vector<std::size_t> knots = named;
    if (knots.size() > 1 && chosen) {
      std::erase(knots, *chosen);
    }
    if (knots.empty()) {
      knots = {unnamed_knots(chosen)};
    }
    if (choice && chosen == knots[0]) {
      choice->fail(fmt::format("this column holds the {}; the columns are {}", plural_,
                               list_columns(names_)));
    }
    return {agreed_knots(knots), values_of(chosen ? *chosen : only_values(knots))};
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    path_.fail(fmt::format("{}: {}", path_.text(), cause));
  }

  std::vector<double> converted(const CsvColumn& column, const WantedUnit& unit) const {
    std::vector<double> values;
    try {
      values = values_in(unit, column);
    } catch (const BadInput& error) {
      fail(error.what());
    }
    if (!std::ranges::equal(values, column.values,
                            [](double a, double b) { return a == b || std::isnan(a); })) {
      notices_.note(
          path_.message(fmt::format("the numbers of the column \"{}\" are converted to {}",
                                    column.heading(), unit.name == "s" ? "seconds" : unit.name)));
    }
    return values;
  }

  static bool is_in(const CsvColumn& column, const Unit& wanted) {
    const Heading heading = split_heading(column.heading(), wanted);
    const auto unit =
        find_unit(column.cell_units.empty() ? heading.unit : column.cell_units.back());
    return unit && unit->dimension == wanted.dimension && !heading.is_doubtful;
  }

  /// Those that are named for the variable; or else those with its name in theirs, or its unit.
  std::vector<std::size_t> named_knots() const {
    std::vector<std::size_t> whole;
    std::vector<std::size_t> partial;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Likeness likeness =
          likeness_to(wanted_.of, split_heading(names_[i], knot_unit_.unit).name);
      if (likeness == Likeness::whole) {
        whole.push_back(i);
      } else if (is_in(columns_[i], knot_unit_.unit) ||
                 (likeness == Likeness::partial && !names_a_counter(names_[i])) ||
                 lower_case(names_[i]) == "sample time") {
        partial.push_back(i);
      }
    }
    return whole.empty() ? partial : whole;
  }

  /// Where the times are such as "12:30:05", another column must not stand in for them unawares.
  void refuse_knots_of_text() const {
    for (const auto& [name, example] : others_) {
      const bool is_clock =
          wanted_.of == Variable::time && example.find_first_of("0123456789") == 0 &&
          example.find_first_of(":-/") != std::string::npos && columns_.size() < 2;
      if (likeness_to(wanted_.of, split_heading(name, knot_unit_.unit).name) != Likeness::none ||
          is_clock ||
          (wanted_.of == Variable::time && has_word(name, {"date", "datetime", "clock"}))) {
        path_.fail(fmt::format(
            "the column \"{}\" of {} holds text, such as {}: write the {} as plain numbers", name,
            path_.text(), excerpt(example), plural_));
      }
    }
  }

  /// The first column, unless there is cause to doubt it.
  std::size_t unnamed_knots(std::optional<std::size_t> chosen) const {
    // A first row with a faulty cell must not be lost as a header.
    if (std::ranges::any_of(names_, [](auto& name) { return parse_number(name).has_value(); })) {
      path_.fail(fmt::format("the first row of {} mixes text and numbers: {}", path_.text(),
                             list_columns(names_)));
    }
    const bool is_time = wanted_.of == Variable::time;
    const bool has_header = std::ranges::any_of(names_, [](auto& name) { return !name.empty(); });
    const bool counts = counts_rows(columns_[0].values);
    const auto could_be_knots = [&](const CsvColumn& column) {
      return &column != &columns_[chosen.value_or(0)] && &column != columns_.data() &&
             std::ranges::is_sorted(column.values) && column.values.front() < column.values.back();
    };
    const bool is_counter = names_[0].empty() ? has_header && counts : names_a_counter(names_[0]);
    const bool is_other =
        is_time && likeness_to(Variable::temperature, names_[0]) == Likeness::whole;
    const auto is_number_like = [&](const CsvText& other) {
      return split_quantity(other.example).has_value();
    };
    if (is_counter || is_other || std::ranges::any_of(others_, is_number_like) ||
        (!is_time && has_word(names_[0], {"time"})) ||
        (counts && chosen && std::ranges::any_of(columns_, could_be_knots))) {
      fail(
          fmt::format("cannot tell which column holds the {}, since the first may be something "
                      "else: head it \"{}\". The columns are {}",
                      plural_, is_time ? "time (s)" : "temperature", list_columns(names_)));
    }
    if (!names_[0].empty()) {
      notices_.note(path_.message(
          fmt::format("the {} are taken from the column \"{}\"", plural_, names_[0])));
    }
    return 0;
  }

  std::vector<double> knots_of(const CsvColumn& column) const {
    const std::vector<std::string> words = words_of(column.name);
    if (wanted_.of == Variable::time && words.size() > 1 && !has_unit(column, knot_unit_.unit) &&
        likeness_to(Variable::time, column.name) == Likeness::partial &&
        !is_plain_word_of_time(words.back())) {
      fail(fmt::format(
          "the column \"{}\" ends in no known unit of time: add one, as in \"time (s)\"",
          column.name));
    }
    return converted(column, knot_unit_);
  }

  /// A data sheet may give the same temperatures in two units, each rounded.
  std::vector<double> agreed_knots(const std::vector<std::size_t>& places) const {
    const std::vector<double> knots = knots_of(columns_[places[0]]);
    const double slack =
        wanted_.of == Variable::time ? 1e-3 * std::abs(knots.back() - knots.front()) : 0.5;
    const auto is_near = [&](double a, double b) { return std::abs(a - b) <= slack; };
    for (const std::size_t other : std::span(places).subspan(1)) {
      if (!std::ranges::equal(knots, knots_of(columns_[other]), is_near)) {
        fail(fmt::format(
            R"(the {} could be those of the column "{}" or of "{}": rename or remove one)", plural_,
            columns_[places[0]].heading(), columns_[other].heading()));
      }
    }
    return knots;
  }

  std::size_t chosen_values(const Setting& choice) const {
    const ColumnChoice column = read_column_choice(choice);
    return choice.blame([&] { return find_column(names_, column, wanted_.unit.unit); });
  }

  bool mentions_usual_name(const std::string& name) const {
    const std::vector<std::string> words = words_of(name);
    return !std::ranges::search(words, words_of(wanted_.usual_name)).empty();
  }

  /// A column that is empty, or has an unknown unit in its cells, may well be the one that is
  /// meant.
  void refuse_values_of_text() const {
    for (const auto& [name, example] : others_) {
      const bool is_remark = has_word(
          name, {"unit", "units", "note", "notes", "comment", "comments", "remark", "remarks"});
      if (!is_remark &&
          (split_quantity(example) || is_number(example) || mentions_usual_name(name))) {
        fail(fmt::format(
            "the column \"{}\" may be meant, but {}. Give it numbers in a known unit, or pick "
            "another with {}",
            name, example.empty() ? "is empty" : "holds text, such as " + excerpt(example),
            wanted_.column_key));
      }
    }
  }

  std::size_t only_values(const std::vector<std::size_t>& knots) const {
    std::vector<std::size_t> rest;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const bool is_counter = columns_[i].values.size() > 1 && counts_rows(columns_[i].values) &&
                              names_a_counter(names_[i]) && (i == 0 || !names_[i].empty());
      if (std::ranges::count(knots, i) == 0 && !is_counter) {
        rest.push_back(i);
      }
    }
    // A column of history.csv, as "mean:tip", is named in full. A key, as "power", may have rivals.
    const bool is_full_name = wanted_.column_key == "file_column";
    const auto is_usual = [&](std::size_t i) {
      return lower_case(names_[i]) == lower_case(wanted_.usual_name) ||
             lower_case(split_heading(names_[i], wanted_.unit.unit).name) ==
                 lower_case(wanted_.usual_name);
    };
    std::vector<std::size_t> likely = rest;
    std::erase_if(likely, [&](std::size_t i) {
      return !is_usual(i) && (is_full_name || (!mentions_usual_name(names_[i]) &&
                                               !is_in(columns_[i], wanted_.unit.unit)));
    });
    if (likely.size() == 1 && is_usual(likely[0])) {
      return likely[0];
    }
    refuse_values_of_text();
    if (rest.size() != 1) {
      path_.fail(fmt::format(
          "{} has {} that could hold the values: pick one with {}, by name or index, from {}",
          path_.text(), rest.empty() ? "no column" : "several columns", wanted_.column_key,
          list_columns(names_)));
    }
    return rest[0];
  }

  std::vector<double> values_of(std::size_t place) const {
    const CsvColumn& column = columns_[place];
    // The name of a probe or a region is no unit, however it ends.
    const bool is_bare =
        column.name == wanted_.usual_name && column.unit.empty() && column.cell_units.empty();
    return is_bare ? column.values : converted(column, wanted_.unit);
  }

  std::vector<CsvColumn> columns_;
  std::vector<CsvText> others_;
  std::vector<std::string> names_;
  const Setting& path_;
  const CurveColumns& wanted_;
  Notices& notices_;
  WantedUnit knot_unit_;
  std::string_view plural_;
};

}  // namespace

WantedUnit field_unit(std::optional<TemperatureUnit> unit) {
  const std::string name = unit == TemperatureUnit::celsius ? "C" : "K";
  return {name, parse_unit(name), unit ? WantedUnit::Basis::given : WantedUnit::Basis::unset};
}

Curve read_curve_file(const Setting& path, const Setting& table, const CurveColumns& wanted,
                      const Context& context) {
  const std::filesystem::path file = read_input_path(path, context);
  return CurveFinder(path.blame([&] { return read_columns(file); }), path, wanted, context)
      .read(table.find(wanted.column_key));
}

}  // namespace surfheat::config
