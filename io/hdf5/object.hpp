#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

namespace surfheat::hdf5 {

/// A call into HDF5 failed. The message gives the cause; whoever opened the file adds its name.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Owns one identifier of the HDF5 library.
class Handle {
 public:
  /// Takes what a call returned, and throws Error if that is a failure.
  explicit Handle(std::int64_t id);
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  std::int64_t id() const { return id_; }

  /// Unlike the destructor, throws if closing fails.
  void close();

 private:
  std::int64_t id_;
};

/// What groups and datasets share: attributes.
class Object {
 public:
  explicit Object(Handle handle) : handle_(std::move(handle)) {}

  /// Stored with a fixed length, the only kind of string that every VTK version reads.
  void add_attribute(const char* name, const std::string& text) const;
  void add_attribute(const char* name, std::span<const std::int64_t> values) const;
  /// Makes the attribute, or overwrites it in place.
  void set_attribute(const char* name, std::int64_t value) const;

  std::optional<std::string> text_attribute(const char* name) const;
  /// Its first value, if it has several.
  std::optional<std::int64_t> integer_attribute(const char* name) const;

  /// Of its header, in the file.
  std::int64_t address() const;

 protected:
  std::int64_t id() const { return handle_.id(); }
  void close() { handle_.close(); }

 private:
  Handle handle_;
};

}  // namespace surfheat::hdf5
