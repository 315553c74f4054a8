#pragma once

// New objects in the forms that VTK reads. They have no time stamps, so the same data gives the
// same bytes.

#include <cstdint>
#include <string>

#include "io/hdf5/library.hpp"
#include "mesh/surface.hpp"

namespace surfheat::hdf5 {

/// One that does not keep the order of its members has HDF5's oldest form, which a ViewGroup needs.
H5::Group add_group(const H5::Group& parent, const std::string& name, bool keeps_order = true);

const H5::PredType& native_type(ScalarType type);

/// With one column, it has one dimension.
H5::DataSet add_dataset(const H5::Group& group, const std::string& name, const H5::DataType& type,
                        std::int64_t rows, std::int64_t columns = 1);
/// Starts without rows, for a GrowingArray to fill, `chunk_rows` at a time.
H5::DataSet add_growing_dataset(const H5::Group& group, const std::string& name, ScalarType type,
                                std::int64_t chunk_rows, std::int64_t columns = 1);

/// Stored with a fixed length, the only kind of string that every VTK version reads there.
void add_attribute(const H5::H5Object& object, const char* name, const std::string& text);
void add_attribute(const H5::H5Object& object, const char* name, std::int64_t value);

}  // namespace surfheat::hdf5
