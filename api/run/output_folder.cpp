#include "api/run/output_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "api/inputs/input_files.hpp"
#include "api/overwriting.hpp"
#include "api/run/result_surface.hpp"
#include "core/errors.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/result/result_files.hpp"
#include "io/result/result_reader.hpp"
#include "io/result/volume_file.hpp"
#include "io/text/writable.hpp"

namespace surfheat {
namespace {

namespace fs = std::filesystem;

template <class Check>
void blaming_the_folder(const Check& check) {
  try {
    check();
  } catch (const BadInput& error) {
    throw SettingError("output.directory", error.what());
  }
}

void require_room(const OutputSettings& output) {
  require_room_for_result(output.directory);
  if (output.preview) {
    require_room_for_pictures(output.directory);
  }
  if (std::ranges::count(output.formats, ResultFormat::pvd) > 0) {
    require_writable_folder(output.directory / frame_file_name(0).parent_path());
  }
}

void require_inputs_elsewhere(const Config& config) {
  InputRoles inputs;
  for (const auto& [key, path] : config.inputs.files) {
    inputs.emplace(path, "the input " + key);
  }
  require_inputs_kept(result_files(config.output.directory), inputs);
}

/// A run that failed with other settings than these has been given up.
void require_replaceable(Config config) {
  const fs::path& folder = config.output.directory;
  const StoredResult stored = stored_result(folder, config);
  require_own_result(folder, stored, config);
  const auto can_resume = [&] {
    try {
      Notices unheard;
      return find_earlier_run(config, unheard).has_value();
    } catch (const BadInput&) {
      return false;
    }
  };
  if (stored.status == StoredResult::Status::unfinished ||
      (stored.status == StoredResult::Status::failed && can_resume())) {
    refuse_unfinished(folder, "run");
  }
}

}  // namespace

OutputFolder::OutputFolder(Config& config, const RunMode& mode, Context& context)
    : config_(config), mode_(mode) {
  const fs::path& folder = config.output.directory;
  blaming_the_folder([&] {
    if (std::error_code missing;
        folder.empty() || (fs::exists(folder, missing) && !fs::is_directory(folder, missing))) {
      throw BadInput(fmt::format("\"{}\" is not a folder", folder.string()));
    }
    require_writable_folder(folder);
    if (!mode.check_only) {
      tidy_.emplace(context, lock_.emplace(folder).made());
    }
  });
  std::error_code ignored;
  // A check reads the inputs for their digests only if there is a run to compare them with.
  if (config.input_digests.empty() &&
      (!mode.check_only || fs::exists(folder / checkpoint_file_name, ignored))) {
    InputDigests().add_to(config);
  }
  if (config.output.resume) {
    earlier_ = find_earlier_run(config, context);
    if (earlier_ && earlier_->result_file.empty()) {
      earlier_.reset();
    }
    if (!earlier_) {
      context.note(fmt::format("there is nothing to resume in {}; starting from the beginning",
                               folder.string()));
    }
  }
  blaming_the_folder([&] {
    require_room(config.output);
    require_inputs_elsewhere(config);
  });
  // --resume has found no frame to lose, but the folder may still be another's.
  if (!earlier_ && !mode.may_replace) {
    config.output.resume ? require_own_result(folder, stored_result(folder, config), config)
                         : require_replaceable(config);
  }
  if (!mode.check_only) {
    description_ = earlier_ ? earlier_->checkpoint.description : describe_run(config);
  }
}

MeshFacts OutputFolder::restore_mesh(Surface& surface) const {
  const MeshFacts facts = mesh_facts_in(earlier_->checkpoint.description);
  const fs::path& file = earlier_->result_file;
  Notices unheard;
  Surface stored =
      file.extension() == ".vtkhdf" ? ResultReader(file).frame(0) : read_mesh(file, unheard);
  try {
    take_mesh_of_result(surface, std::move(stored), config_);
  } catch (const BadInput& error) {
    throw BadInput(file, fmt::format("cannot be resumed: {}", error.what()));
  }
  surface.joints.is_welded = facts.is_welded;
  return facts;
}

CellTree OutputFolder::restore_tree() const {
  return read_volume_cells(config_.output.directory / volume_file_name,
                           run_id_in(earlier_->checkpoint.description))
      .tree;
}

void OutputFolder::restore(Simulation& simulation, Notices& notices) const {
  if (const SavedState& state = earlier_->checkpoint.state; !state.empty()) {
    try {
      simulation.restore(state);
    } catch (const BadInput& error) {
      throw BadInput(config_.output.directory / checkpoint_file_name,
                     fmt::format("does not fit this run: {}. Resume with the version of surfheat "
                                 "that wrote it",
                                 error.what()));
    }
  }
  const std::vector<double>& times = config_.problem.time.frame_times;
  notices.note(fmt::format(
      "resuming {} with {} of {} frames behind its checkpoint{}", config_.output.directory.string(),
      simulation.next_frame(), times.size(),
      earlier_->is_extended ? fmt::format(", and extending it to {:g} s", times.back()) : ""));
}

void OutputFolder::start_over() {
  if (earlier_) {
    description_ = describe_run(config_);
    earlier_.reset();
  }
  remove_result(config_.output.directory);
}

void OutputFolder::begin(const MeshFacts& mesh) {
  mode_.on_begin();
  const fs::path& folder = config_.output.directory;
  if (!earlier_) {
    remove_result(folder);
    description_ = with_mesh_facts(description_, mesh);
    write_checkpoint(folder / checkpoint_file_name, {description_});
    return;
  }
  reopen_result_folder(folder);
  // The new times must be on record before any frame at one of them is.
  if (earlier_->is_extended) {
    write_checkpoint(folder / checkpoint_file_name, earlier_->checkpoint);
  }
  earlier_->checkpoint.state.clear();
}

}  // namespace surfheat
