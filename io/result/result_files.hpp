#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

namespace surfheat {

inline constexpr std::string_view vtkhdf_file_name = "result.vtkhdf";
inline constexpr std::string_view xdmf_file_name = "result.xdmf";
inline constexpr std::string_view pvd_file_name = "result.pvd";
inline constexpr std::string_view volume_file_name = "volume.vtkhdf";
inline constexpr std::string_view volume_index_name = "volume.xdmf";
inline constexpr std::string_view history_file_name = "history.csv";
inline constexpr std::string_view summary_file_name = "summary.json";
inline constexpr std::string_view checkpoint_file_name = "result.checkpoint";
inline constexpr std::string_view preview_file_name = "preview.png";
inline constexpr std::string_view history_plot_file_name = "history.svg";
/// These two are a fit's, and outlast a later run in its folder.
inline constexpr std::string_view fit_file_name = "fit.json";
inline constexpr std::string_view fit_plot_file_name = "fit.svg";

/// The .vtp of one frame, from the result's folder.
std::filesystem::path frame_file_name(std::size_t frame);

/// Whether a run wrote `file`.
bool is_result_file(const std::filesystem::path& file);

/// The files that a run wrote in `folder`, with what it left behind if it was killed. Each is known
/// by its name and by how it starts: summary.json by its keys "status" and "format_version",
/// history.csv by the columns time, min, max, mean, energy, and the pictures by naming surfheat as
/// their writer. A symbolic link is never among them.
std::vector<std::filesystem::path> result_files(const std::filesystem::path& folder);

/// Throws BadInput if `folder` cannot be made or written in, or if a file that no run wrote has a
/// name that a run writes to, other than a picture's. Changes nothing.
void require_room_for_result(const std::filesystem::path& folder);

/// Throws BadInput if `folder` holds a preview.png or a history.svg that no run wrote.
void require_room_for_pictures(const std::filesystem::path& folder);

/// Throws BadInput if `folder` holds a fit.json or a fit.svg that no fit wrote.
void require_room_for_fit(const std::filesystem::path& folder);

/// Clears the way for a new run: removes `result_files(folder)` and nothing else. Throws as
/// `require_room_for_result` does, before it removes anything.
void remove_result(const std::filesystem::path& folder);

/// Clears the way for a run that goes on: removes summary.json, which would speak of the earlier
/// end, and what a kill left behind.
void reopen_result_folder(const std::filesystem::path& folder);

}  // namespace surfheat
