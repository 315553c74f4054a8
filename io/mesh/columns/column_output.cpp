#include "io/mesh/columns/column_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/raw_vector.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/text/files.hpp"
#include "io/text/gzip_writer.hpp"
#include "io/text/output_file.hpp"
#include "io/text/packed_numbers.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

char delimiter_for(const fs::path& file) {
  const fs::path name = without_gz(file);
  if (has_extension(name, ".csv")) {
    return ',';
  }
  return has_extension(name, ".tsv") ? '\t' : ' ';
}

std::unique_ptr<ColumnWriter> writer_for(const ColumnOutput& output, const ColumnLayout& layout,
                                         ByteSink out) {
  switch (output.format) {
    case ColumnFormat::gifti:
      return gifti_column_writer(std::move(out), layout, output.surface_structure);
    case ColumnFormat::mgh:
      return mgh_column_writer(std::move(out), layout);
    case ColumnFormat::curv:
      return curv_column_writer(std::move(out), layout.format == ColumnFormat::curv
                                                    ? layout.face_count
                                                    : output.face_count);
    case ColumnFormat::nifti:
      return nifti_column_writer(std::move(out), layout);
    case ColumnFormat::cifti:
      return cifti_column_writer(std::move(out), layout);
    case ColumnFormat::npy:
      return npy_column_writer(std::move(out), layout);
    case ColumnFormat::annot:
    case ColumnFormat::text:
      break;
  }
  return text_column_writer(std::move(out), layout, delimiter_for(output.file));
}

void require_float32_range(const fs::path& file, std::span<const DataArray> columns) {
  const auto overflows = [](double value) {
    return std::isfinite(value) && std::abs(value) > std::numeric_limits<float>::max();
  };
  for (const DataArray& column : columns) {
    if (column.type == ScalarType::float64 && std::ranges::any_of(column.values, overflows)) {
      throw BadInput(file, fmt::format("its format holds float32, for which values of '{}' are "
                                       "too large; write .csv",
                                       column.name));
    }
  }
}

}  // namespace

void write_frames(const ByteSink& out, std::span<const DataArray> columns, std::endian order) {
  const std::size_t frame_size = columns.front().values.size() * sizeof(float);
  RawVector<char> bytes(columns.size() * frame_size);
  const auto pack = [&](std::size_t i) {
    pack_floats(columns[i].values, order, std::span(bytes).subspan(i * frame_size));
  };
  parallel_for(columns.size(), pack, 1);
  out({bytes.data(), bytes.size()});
}

std::size_t column_batch_size(std::size_t rows) {
  constexpr std::size_t most_values = std::size_t{1} << 24;
  constexpr std::size_t most_columns = 256;
  constexpr std::size_t group = 32;
  const std::size_t columns = std::clamp<std::size_t>(most_values / rows, 1, most_columns);
  return columns < group ? columns : columns / group * group;
}

void rewrite_columns(ColumnReader& reader, const ColumnOutput& output, std::size_t batch_size,
                     const std::function<void(std::span<DataArray>)>& change,
                     const std::function<void()>& checkpoint) {
  std::size_t unread = reader.layout().names.size();
  std::vector<DataArray> batch;
  const auto next_batch = [&] {
    batch.resize(std::min(batch_size, unread));
    if (batch.empty()) {
      return;
    }
    unread -= batch.size();
    reader.read(batch);
    if (!holds_float64(output.format)) {
      require_float32_range(output.file, batch);
    }
    change(batch);
  };
  next_batch();  // Most data is one batch, which then needs no file until it is done.
  write_in_pieces(output.file, [&](OutputFile& file) {
    std::optional<GzipWriter> packer;
    if (has_extension(output.file, ".gz") || has_extension(output.file, ".mgz")) {
      packer.emplace(file,
                     output.format == ColumnFormat::mgh ? GzipRepeats::runs : GzipRepeats::any);
    }
    const auto writer = writer_for(output, reader.layout(), [&](std::string_view bytes) {
      checkpoint();
      packer ? packer->write(bytes) : file.write(bytes);
    });
    for (; !batch.empty(); next_batch()) {
      writer->write(batch);
    }
    writer->finish();
    if (packer) {
      packer->finish();
    }
  });
}

}  // namespace surfheat
