#include "io/result/checkpoint.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdint>

#include "core/errors.hpp"
#include "io/result/syncing.hpp"
#include "io/text/binary.hpp"
#include "io/text/checksum.hpp"
#include "io/text/files.hpp"
#include "io/text/output_file.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

static_assert(std::endian::native == std::endian::little, "lists are written as they lie");

using Count = std::uint64_t;
using Sum = std::uint32_t;

/// The one list that is no part of the simulation's state.
constexpr const char* history_list = "history_checksums";

/// Sums all that it writes.
class SummingWriter {
 public:
  explicit SummingWriter(OutputFile& file) : file_(file) {}

  void bytes(std::string_view bytes) {
    sum_ = checksum(bytes, sum_);
    file_.write(bytes);
  }

  template <class Number>
  void number(Number value) {
    bytes(bytes_in(std::span<const Number>(&value, 1)));
  }

  void text(std::string_view text) {
    number<Count>(text.size());
    bytes(text);
  }

  void list(std::string_view name, std::span<const double> values) {
    text(name);
    number<Count>(values.size());
    bytes(bytes_in(values));
  }

  void finish() { number(sum_); }

 private:
  OutputFile& file_;
  Sum sum_ = 0;
};

std::string read_text(BinaryReader& reader) {
  return std::string(reader.take(reader.read<Count>()));
}

/// What lies between the signature and the checksum.
std::string_view checked_body(const std::filesystem::path& file, std::string_view bytes) {
  if (bytes.starts_with(checkpoint_signature) &&
      bytes.size() >= checkpoint_signature.size() + sizeof(Sum)) {
    const std::string_view summed = bytes.substr(0, bytes.size() - sizeof(Sum));
    if (BinaryReader(file, bytes.substr(summed.size()), std::endian::little).read<Sum>() ==
        checksum(summed)) {
      return summed.substr(checkpoint_signature.size());
    }
  }
  throw BadInput(file,
                 "is truncated or corrupt, so the run cannot be resumed. Its frames are as they "
                 "were. To start anew in their place, remove this file and leave out --resume");
}

}  // namespace

void write_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint) {
  sync_result(file.parent_path());
  write_in_pieces(file, [&](OutputFile& output) {
    SummingWriter writer(output);
    writer.bytes(checkpoint_signature);
    writer.number<std::uint32_t>(checkpoint_version);
    writer.text(checkpoint.description);
    writer.number<Count>(checkpoint.next_frame);
    for (const auto& [name, values] : checkpoint.state) {
      writer.list(name, values);
    }
    writer.list(history_list, checkpoint.history_checksums);
    writer.finish();
  });
  sync_to_disk(file.parent_path());
}

Checkpoint read_checkpoint(const std::filesystem::path& file) {
  const std::string bytes = read_bytes(file);
  BinaryReader reader(file, checked_body(file, bytes), std::endian::little);
  if (const auto version = reader.read<std::uint32_t>(); version > checkpoint_version) {
    throw BadInput(file, fmt::format("is of version {}, but this surfheat reads only up to {}. "
                                     "Use a newer surfheat",
                                     version, checkpoint_version));
  }
  Checkpoint checkpoint{read_text(reader), reader.read<Count>()};
  while (!reader.rest().empty()) {
    const std::string name = read_text(reader);
    std::vector<double>& values =
        name == history_list ? checkpoint.history_checksums : checkpoint.state[name];
    const auto count = reader.read<Count>();
    reader.require(count, sizeof(double), "numbers");
    values.resize(count);
    for (double& value : values) {
      value = reader.read<double>();
    }
  }
  return checkpoint;
}

}  // namespace surfheat
