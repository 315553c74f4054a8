#pragma once

// Reading that does not take a file's sizes on trust. A dataset is seen as rows: all dimensions
// after the first make up one row, and a scalar is one row.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/hdf5/library.hpp"
#include "mesh/surface.hpp"

namespace surfheat::hdf5 {

std::int64_t rows_of(const H5::DataSet& dataset);
std::int64_t columns_of(const H5::DataSet& dataset);
/// Empty unless it holds numbers.
std::optional<ScalarType> type_of(const H5::DataSet& dataset);

/// Throws Error if the file cannot hold that many rows. Reading checks this before it allocates.
void require_stored(const H5::DataSet& dataset, std::int64_t first_row, std::int64_t row_count);
std::vector<double> read_rows(const H5::DataSet& dataset, std::int64_t first_row,
                              std::int64_t row_count);
std::vector<std::string> read_texts(const H5::DataSet& dataset);

/// The first value, if there is such an attribute of that kind.
std::optional<std::string> text_attribute(const H5::H5Object& object, const char* name);
std::optional<std::int64_t> integer_attribute(const H5::H5Object& object, const char* name);

/// In the order of creation where the file records it, or else by name.
std::vector<std::string> names_in(const H5::Group& group);

/// Where the object has its header, in the file.
std::int64_t address_of(const H5::H5Object& object);

/// Whether each chunk is that many whole rows of doubles, as they lie in memory.
bool has_plain_chunks(const H5::DataSet& dataset, std::int64_t rows);

/// Those rows of a dataset. The memory has their shape, or HDF5 would map it value by value.
struct RowSpaces {
  RowSpaces(const H5::DataSet& dataset, std::int64_t first_row, std::int64_t row_count);

  H5::DataSpace memory;
  H5::DataSpace file;
};

}  // namespace surfheat::hdf5
