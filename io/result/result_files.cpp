#include "io/result/result_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <system_error>

#include "core/errors.hpp"
#include "io/result/checkpoint.hpp"
#include "io/result/stamp.hpp"
#include "io/result/syncing.hpp"
#include "io/text/checksum.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view frame_folder = "result_frames";
constexpr std::string_view digits = "0123456789";

bool is_picture_name(std::string_view name) {
  return name == preview_file_name || name == history_plot_file_name;
}

bool is_reserved_at_top(std::string_view name) {
  return is_picture_name(name) ||
         std::ranges::count(std::array{vtkhdf_file_name, xdmf_file_name, pvd_file_name,
                                       volume_file_name, volume_index_name, history_file_name,
                                       summary_file_name, checkpoint_file_name},
                            name) > 0;
}

bool is_frame_name(std::string_view name) {
  constexpr std::string_view stem = "frame_";
  const std::size_t end = name.find_first_not_of(digits, stem.size());
  return name.starts_with(stem) && end != name.npos && end >= stem.size() + 6 &&
         name.substr(end) == ".vtp";
}

/// Without a temperature, the first columns have a species' name before them.
bool starts_as_history(std::string_view text) {
  constexpr std::string_view time = "time,";
  return text.starts_with(time) &&
         text.substr(time.size())
             .starts_with(fmt::format("{0}min,{0}max,{0}mean,{0}energy",
                                      text.substr(time.size(), text.find("min,") - time.size())));
}

/// The files with names that a run writes to.
struct Survey {
  std::vector<fs::path> ours;
  std::vector<fs::path> foreign;
  std::vector<fs::path> foreign_pictures;

  explicit Survey(const fs::path& folder) {
    add(folder, is_reserved_at_top);
    const std::size_t at_top = ours.size();
    const fs::path frames = folder / frame_folder;
    add(frames, is_frame_name);
    // Behind a link, frames that no index here speaks for are another result's.
    if (fs::is_symlink(frames) && ours.size() > at_top && !fs::exists(folder / pvd_file_name)) {
      ours.resize(at_top);
      foreign.push_back(frames);
    }
  }

  void add(const fs::path& folder, bool (*is_reserved)(std::string_view)) {
    if (!fs::is_directory(folder)) {
      return;
    }
    for (const fs::path& file : fs::directory_iterator(folder)) {
      const std::string name = file.filename().string();
      if (is_reserved(name)) {
        std::vector<fs::path>& others = is_picture_name(name) ? foreign_pictures : foreign;
        const bool is_ours = is_result_file(file) || is_blank_file(file);
        (!fs::is_symlink(file) && is_ours ? ours : others).push_back(file);
      } else if (is_reserved(name_behind_temporary(name)) &&
                 fs::is_regular_file(fs::symlink_status(file))) {
        ours.push_back(file);
      }
    }
  }
};

void require_none_in_the_way(const std::vector<fs::path>& files) {
  if (!files.empty()) {
    throw BadInput(std::ranges::min(files),
                   "is in the way, and is not recognised as part of an earlier result. Move it, "
                   "or choose another output folder");
  }
}

/// A kill between two removals must leave no summary or index that speaks of what is gone, and no
/// frames without their checkpoint.
int turn_for_removal(const fs::path& file) {
  const std::string name = file.filename().string();
  if (name == summary_file_name) {
    return 0;
  }
  if (name == xdmf_file_name || name == pvd_file_name || name == volume_index_name) {
    return 1;
  }
  return name == checkpoint_file_name ? 3 : 2;
}

void remove_file(const fs::path& file) {
  std::error_code fault;
  fs::remove(file, fault);
  if (fault) {
    throw BadInput(file, "cannot be removed: " + fault.message());
  }
}

}  // namespace

fs::path frame_file_name(std::size_t frame) {
  return fs::path(frame_folder) / fmt::format("frame_{:06}.vtp", frame);
}

bool is_result_file(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) {
    return false;
  }
  const std::string name = file.filename().string();
  if (name == history_file_name) {
    return starts_as_history(first_bytes(file, 1 << 16));
  }
  if (name == summary_file_name) {
    const std::string text = first_bytes(file, 1 << 20);
    return text.find("\"status\"") != text.npos && text.find("\"format_version\"") != text.npos;
  }
  if (name == checkpoint_file_name) {
    return first_bytes(file, 64).starts_with(checkpoint_signature);
  }
  if (name == preview_file_name) {
    using namespace std::string_view_literals;
    return first_bytes(file, 128).find("tEXtSoftware\0surfheat"sv) != std::string::npos;
  }
  if (name == fit_file_name) {
    const std::string text = first_bytes(file, 1 << 20);
    return text.find("\"on_bound\"") != text.npos && text.find("\"simulations\"") != text.npos;
  }
  if (name == history_plot_file_name || name == fit_plot_file_name) {
    return first_bytes(file, 128).find("<!-- Written by surfheat -->") != std::string::npos;
  }
  if (is_frame_name(name)) {
    return first_bytes(file, 512).find(names_field) != std::string::npos;
  }
  return stamped_version(file).has_value();
}

std::vector<fs::path> result_files(const fs::path& folder) {
  std::vector<fs::path> files = Survey(folder).ours;
  std::ranges::sort(files);
  return files;
}

void require_room_for_result(const fs::path& folder) {
  require_writable_folder(folder);
  if (fs::is_directory(folder / frame_folder)) {
    require_writable_folder(folder / frame_folder);
  }
  require_none_in_the_way(Survey(folder).foreign);
}

void require_room_for_pictures(const fs::path& folder) {
  require_none_in_the_way(Survey(folder).foreign_pictures);
}

void require_room_for_fit(const fs::path& folder) {
  for (const fs::path& file : {folder / fit_file_name, folder / fit_plot_file_name}) {
    if (fs::is_symlink(file) || (fs::exists(file) && !is_result_file(file))) {
      require_none_in_the_way({file});
    }
  }
}

void remove_result(const fs::path& folder) {
  require_room_for_result(folder);
  std::vector<fs::path> files = result_files(folder);
  std::ranges::stable_sort(files, {}, turn_for_removal);
  std::ranges::for_each(files, remove_file);
  const fs::path frames = folder / frame_folder;
  if (fs::is_directory(fs::symlink_status(frames)) && fs::is_empty(frames)) {
    fs::remove(frames);
  }
}

void reopen_result_folder(const fs::path& folder) {
  for (const fs::path& file : result_files(folder)) {
    const std::string name = file.filename().string();
    if (name == summary_file_name || !name_behind_temporary(name).empty()) {
      remove_file(file);
    }
  }
}

}  // namespace surfheat
