#include "io/text/output_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>
#include <vector>

#include "core/parallel.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

void require_good(const std::ostream& stream, const std::filesystem::path& file) {
  if (!stream) {
    throw std::system_error(errno, std::generic_category(), file.string() + ": cannot be written");
  }
}

}  // namespace

void OutputFile::write(std::string_view bytes) {
  require_good(*stream_ << bytes, file_);
}

void OutputFile::write_rows(Index count, std::optional<std::endian> order,
                            const std::function<void(ValueWriter&, Index)>& fill) {
  const auto rows = static_cast<std::size_t>(count);
  constexpr std::size_t batch_size = 64 * default_chunk_size;
  std::vector<std::string> chunks;
  for (std::size_t first = 0; first < rows; first += batch_size) {
    const std::size_t size = std::min(batch_size, rows - first);
    chunks.resize((size - 1) / default_chunk_size + 1);
    parallel_chunks(size, default_chunk_size, [&](std::size_t begin, std::size_t end) {
      // Filled as a local, because neighbouring strings share a cache line.
      std::string chunk = std::move(chunks[begin / default_chunk_size]);
      chunk.clear();
      ValueWriter row(chunk, order);
      for (std::size_t i = begin; i < end; ++i) {
        fill(row, static_cast<Index>(first + i));
        row.end_row();
      }
      chunks[begin / default_chunk_size] = std::move(chunk);
    });
    for (const std::string& chunk : chunks) {
      write(chunk);
    }
  }
}

void write_in_pieces(const std::filesystem::path& file,
                     const std::function<void(OutputFile&)>& write) {
  replace_file(file, [&](const std::filesystem::path& temporary) {
    std::ofstream stream(temporary, std::ios::binary);
    OutputFile output(file, stream);
    write(output);
    stream.close();
    require_good(stream, file);
  });
}

}  // namespace surfheat
