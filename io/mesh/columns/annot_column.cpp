// FreeSurfer's annotation gives each vertex a colour, and then a table that names the colours.

#include <fmt/format.h>

#include <map>
#include <utility>

#include "core/errors.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/text/binary.hpp"
#include "io/text/encoding.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

class AnnotReader : public ColumnReader {
 public:
  explicit AnnotReader(const std::filesystem::path& file)
      : bytes_(read_bytes(file)), in_(file, bytes_, std::endian::big) {
    read_colours();
    read_table();
    const std::size_t rows = colours_.size();
    set_layout(file, {.format = ColumnFormat::annot,
                      .rows = rows,
                      .names = {"label"},
                      .labels = {std::move(names_)}});
  }

 private:
  std::int32_t number() { return in_.read<std::int32_t>(); }

  std::string name() {
    const std::string_view text = in_.take(in_.read<std::uint32_t>());
    return as_utf8(text.substr(0, text.find('\0')));
  }

  void read_colours() {
    const auto count = in_.read<std::uint32_t>();
    in_.require(count, 8, "vertices");
    colours_.resize(count, no_colour);
    for (std::size_t i = 0; i < count; ++i) {
      const auto vertex = in_.read<std::uint32_t>();
      if (vertex >= count) {
        throw BadInput(in_.file(),
                       fmt::format("is corrupt: it lists vertex {} of {}", vertex, count));
      }
      colours_[vertex] = number();
    }
  }

  void read_table() {
    constexpr int table_tag = 1;
    if (in_.rest().empty() || number() != table_tag) {
      throw BadInput(in_.file(), "has no colour table, so its labels have no names or numbers");
    }
    // The first version starts with its count, and later ones with minus their number.
    std::int32_t count = number();
    const bool has_numbers = count <= 0;
    if (has_numbers && count != -2) {
      throw BadInput(in_.file(), "is corrupt: its colour table is of no known version");
    }
    if (has_numbers) {
      number();  // One more than the greatest label.
    }
    name();  // Of the table's own file.
    count = has_numbers ? number() : count;
    for (std::int32_t entry = 0; entry < count; ++entry) {
      LabelName label{has_numbers ? number() : entry, name()};
      std::int64_t colour = 0;
      for (const int weight : {1, 1 << 8, 1 << 16, 0}) {  // Red, green, blue and transparency.
        colour += std::int64_t{weight} * number();
      }
      // FreeSurfer, too, takes the first label of a colour.
      if (const auto [first, is_new] = labels_.emplace(colour, names_.size()); !is_new) {
        label.twin = names_[first->second].name;
        names_[first->second].twin = label.name;
      }
      numbers_.push_back(label.number);
      names_.push_back(std::move(label));
    }
  }

  void read_values(std::size_t /*first*/, std::span<DataArray> columns) override {
    columns[0] = {.type = ScalarType::int32};
    for (const std::int64_t colour : colours_) {
      const auto found = labels_.find(colour);
      columns[0].values.push_back(
          static_cast<double>(found == labels_.end() ? no_label : numbers_[found->second]));
    }
  }

  static constexpr std::int64_t no_colour = -1;

  std::string bytes_;
  BinaryReader in_;
  std::vector<std::int64_t> colours_;
  /// For each colour, its place in the table.
  std::map<std::int64_t, std::size_t> labels_;
  std::vector<std::int64_t> numbers_;
  std::vector<LabelName> names_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_annot_column(const std::filesystem::path& file) {
  return std::make_unique<AnnotReader>(file);
}

}  // namespace surfheat
