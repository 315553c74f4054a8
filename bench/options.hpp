#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace surfheat::bench {

/// The command line. `--help` explains each.
struct Options {
  std::vector<std::string> rows;
  std::string backend = "auto";
  std::optional<int> threads;
  std::filesystem::path json;

  std::vector<double> vertices;
  double period = 24;
  std::filesystem::path mask;
  std::optional<double> threshold;
  std::filesystem::path mesh;

  std::vector<std::string> jobs;
  bool alone = false;
  std::optional<int> columns;
  std::vector<std::string> orderings{"amd", "metis"};
  std::string python = "python3";
  std::filesystem::path scratch = "/dev/shm";
};

}  // namespace surfheat::bench
