// VTK's readers crash on some damaged files, so they run in a child process. It hands over plain
// arrays, which are checked here.

#include "io/mesh/vtk/xml_reader.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "io/image/isolated.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/mesh/vtk/xml_dataset.hpp"
#include "io/text/gzip.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace vtk {
namespace {

/// A file in memory that a child process fills with arrays.
class ArrayQueue {
 public:
  ArrayQueue() : file_(fdopen(memfd_create("arrays", MFD_CLOEXEC), "w+"), close) {
    if (!file_) {
      throw std::system_error(errno, std::generic_category(), "cannot start a reading process");
    }
  }

  void push(ArrayRole role, const DataArray& array) {
    const Heading heading{role, array.type, array.components, array.name.size(),
                          array.values.size()};
    if (!write(&heading, 1) || !write(array.name.data(), array.name.size()) ||
        !write(array.values.data(), array.values.size()) || std::fflush(file_.get()) != 0) {
      throw std::system_error(errno, std::generic_category());
    }
  }

  template <class Use>
  void for_each(const Use& use) {
    Heading heading{};
    for (std::fseek(file_.get(), 0, SEEK_SET); read(&heading, 1);) {
      DataArray array{std::string(heading.name_size, ' '), std::vector<double>(heading.size),
                      heading.components, heading.type};
      read(array.name.data(), heading.name_size);
      read(array.values.data(), heading.size);
      use(heading.role, std::move(array));
    }
  }

 private:
  struct Heading {
    ArrayRole role;
    ScalarType type;
    int components;
    std::size_t name_size;
    std::size_t size;
  };

  static void close(std::FILE* file) { std::fclose(file); }

  template <class Item>
  bool write(const Item* items, std::size_t count) {
    return count == 0 || std::fwrite(items, sizeof(Item), count, file_.get()) == count;
  }

  template <class Item>
  bool read(Item* items, std::size_t count) {
    return count == 0 || std::fread(items, sizeof(Item), count, file_.get()) == count;
  }

  std::unique_ptr<std::FILE, void (*)(std::FILE*)> file_;
};

void read_in_child(const std::filesystem::path& file, bool only_fields, ArrayQueue& queue) {
  std::string bytes = read_unpacked(file);
  constexpr std::size_t longest_refusal = 1024;
  const auto read = [&](char* refusal) {
    try {
      read_xml_arrays(std::move(bytes), only_fields,
                      [&](ArrayRole role, const DataArray& array) { queue.push(role, array); });
    } catch (const InputError& error) {
      std::string_view(error.what()).copy(refusal, longest_refusal);
    }
    return true;
  };
  const std::optional<std::string> refusal = run_isolated(longest_refusal, read).bytes;
  if (!refusal) {
    throw InputError(file,
                     "is truncated or corrupt, or too large for the memory: VTK failed on it");
  }
  if (refusal->front() != 0) {
    throw InputError(file, refusal->substr(0, refusal->find('\0')));
  }
}

Content read_content(const std::filesystem::path& file, bool only_fields) {
  ArrayQueue queue;
  read_in_child(file, only_fields, queue);
  Content content{file};
  Content piece{file};
  CellArrays cells;
  queue.for_each([&](ArrayRole role, DataArray array) {
    if (role == ArrayRole::points) {
      content.add_piece(std::exchange(piece, {file}));
      piece.set_points(array.values);
    } else if (role == ArrayRole::offsets || role == ArrayRole::connectivity) {
      (role == ArrayRole::offsets ? cells.offsets : cells.connectivity) = std::move(array.values);
    } else if (role == ArrayRole::types) {
      piece.add_cells(std::exchange(cells, {}), array.values);
    } else if (role == ArrayRole::skipped) {
      piece.skipped_arrays.push_back(array.name);
    } else if (role == ArrayRole::field) {
      content.fields.numbers.push_back(std::move(array));
    } else {
      (role == ArrayRole::point_data ? piece.point_arrays : piece.cell_arrays)
          .push_back(std::move(array));
    }
  });
  content.add_piece(std::move(piece));
  content.fields = with_texts_restored(std::move(content.fields));
  return content;
}

}  // namespace

Content read_xml(const std::filesystem::path& file) {
  return read_content(file, false);
}

FieldData read_xml_fields(const std::filesystem::path& file) {
  return read_content(file, true).fields;
}

}  // namespace vtk

Surface read_vtp(const std::filesystem::path& file, Notices& notices) {
  return to_surface(vtk::read_xml(file), notices);
}

Surface read_vtu(const std::filesystem::path& file, Notices& notices) {
  return to_surface(vtk::read_xml(file), notices);
}

}  // namespace surfheat
