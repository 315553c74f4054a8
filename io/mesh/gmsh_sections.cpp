#include <fmt/format.h>

#include <algorithm>

#include "io/mesh/gmsh_content.hpp"
#include "io/mesh/gmsh_scanner.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace {

class SectionReader {
 public:
  SectionReader(const std::filesystem::path& file, std::string_view bytes)
      : text_(file, bytes), content_{file} {}

  GmshContent read(Notices& notices) && {
    for (std::string_view word = text_.word(); !word.empty(); word = text_.word()) {
      if (!word.starts_with('$')) {
        text_.fail_expecting("a Gmsh section, such as '$MeshFormat'", word);
      }
      text_.line();
      const std::string end = fmt::format("$End{}", word.substr(1));
      if (word == "$MeshFormat") {
        in_.read_format();
      } else if (word == "$Comments") {
        content_.comments += in_.pass_to(end);
      } else if (in_.version() == 0) {
        text_.fail("'$MeshFormat' must come first; save the mesh as Gmsh version 4.1 or 2.2");
      } else if (word == "$ElementNodeData") {
        notices.warn(text_.file().string() + ": a view of $ElementNodeData is left out");
        in_.pass_to(end);
      } else if (!read_section(word)) {
        in_.pass_to(end);
      }
      text_.expect(end);
    }
    if (in_.version() == 2 && content_.physical_sets.size() > 2) {
      merge_repeated_elements(content_);
    }
    return std::move(content_);
  }

 private:
  bool read_section(std::string_view name) {
    if (name == "$PhysicalNames") {
      read_physical_names();
    } else if (name == "$Entities" || name == "$PartitionedEntities") {
      read_entities(name != "$Entities");
    } else if (name == "$Nodes" || name == "$ParametricNodes") {
      in_.version() == 2 ? read_node_list(name != "$Nodes") : read_node_blocks();
      if (const auto twin = content_.node_tags.sort()) {
        in_.fail(fmt::format("two nodes have the tag {}", *twin));
      }
    } else if (name == "$Elements") {
      in_.version() == 2 ? read_element_list() : read_element_blocks();
    } else if (name == "$NodeData" || name == "$ElementData") {
      (name == "$NodeData" ? content_.node_data : content_.element_data).push_back(in_.read_view());
    } else {
      return false;
    }
    return true;
  }

  void read_physical_names() {
    for (Index i = in_.count_on_line(3, "names"); i > 0; --i) {
      const std::pair key{in_.next_int(), in_.next_int()};
      content_.physical_names[key] = in_.name_on_line();
    }
  }

  Index physical_set(std::vector<int> tags) {
    for (int& tag : tags) {
      tag = std::abs(tag);  // The sign is an orientation.
    }
    std::erase(tags, 0);
    std::ranges::sort(tags);
    const auto [entry, is_new] = set_numbers_.try_emplace(tags, count_of(content_.physical_sets));
    if (is_new) {
      content_.physical_sets.push_back(std::move(tags));
    }
    return entry->second;
  }

  void read_entities(bool partitioned) {
    in_.start_values();
    if (partitioned) {
      in_.next_size();
      in_.pass_ints(std::int64_t{2} * in_.next_count(2, "ghost entities"));
    }
    const Index counts[] = {in_.next_count(5, "points"), in_.next_count(9, "curves"),
                            in_.next_count(9, "surfaces"), in_.next_count(9, "volumes")};
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (Index i = 0; i < counts[dimension]; ++i) {
        read_entity(dimension, partitioned);
      }
    }
  }

  void read_entity(int dimension, bool partitioned) {
    const int tag = in_.next_int();
    // A cut between partitions carries the physical tags of what it cuts, and is not in them.
    bool is_cut = false;
    if (partitioned) {
      is_cut = in_.next_int() != dimension;
      in_.next_int();
      in_.pass_ints(in_.next_count(1, "partitions"));
    }
    in_.pass_reals(dimension == 0 ? 3 : 6);
    std::vector<int> physicals(in_.next_count(1, "physical tags"));
    std::ranges::generate(physicals, [&] { return in_.next_int(); });
    entity_sets_[{dimension, tag}] = is_cut ? 0 : physical_set(physicals);
    in_.pass_ints(dimension == 0 ? 0 : in_.next_count(1, "bounding entities"));
  }

  void read_node_list(bool is_parametric) {
    const Index count = in_.count_on_line(4, "nodes");
    in_.start_values();
    content_.points.reserve(count);
    for (Index i = 0; i < count; ++i) {
      content_.node_tags.add(in_.next_size());
      content_.points.push_back(in_.next_point());
      if (is_parametric) {  // The node's entity, and its place on it if that is a curve or a
                            // surface.
        const int dimension = in_.next_int();
        in_.next_int();
        in_.pass_reals(dimension < 3 ? dimension : 0);
      }
    }
  }

  /// Reads the head of a version 4 section, and calls `read_block()`, which returns its size.
  template <class ReadBlock>
  void read_blocks(std::string_view items, const ReadBlock& read_block) {
    in_.start_values();
    const Index blocks = in_.next_count(4, "blocks");
    const Index claimed = in_.next_count(2, items);
    in_.next_size();  // The lowest tag, and the highest.
    in_.next_size();
    std::int64_t found = 0;
    for (Index block = 0; block < blocks; ++block) {
      found += read_block();
    }
    if (found != claimed) {
      in_.fail(fmt::format("it claims {} {}, but holds {}", claimed, items, found));
    }
  }

  void read_node_blocks() {
    read_blocks("nodes", [&] {
      const int dimension = in_.next_int();
      in_.next_int();
      const int parameters = in_.next_int() != 0 ? dimension : 0;
      const Index count = in_.next_count(4, "nodes");
      for (Index i = 0; i < count; ++i) {
        content_.node_tags.add(in_.next_size());
      }
      for (Index i = 0; i < count; ++i) {
        content_.points.push_back(in_.next_point());
        in_.pass_reals(parameters);
      }
      return count;
    });
  }

  void read_element_nodes(const GmshElementType& type, std::int64_t tag, Index physicals) {
    content_.elements.push_back({&type, tag, content_.nodes.size(), physicals});
    for (int i = 0; i < type.nodes; ++i) {
      const std::int64_t node = in_.next_size();
      content_.nodes.push_back(content_.node_tags.find(node));
      if (content_.nodes.back() == no_index) {
        in_.fail(
            fmt::format("node {} of element {} is out of range: no node has that tag", node, tag));
      }
    }
  }

  void read_element_blocks() {
    read_blocks("elements", [&] {
      const std::pair entity{in_.next_int(), in_.next_int()};
      const GmshElementType& type = in_.next_type();
      const Index count = in_.next_count(1 + type.nodes, "elements");
      const Index physicals = entity_sets_[entity];
      for (Index i = 0; i < count; ++i) {
        read_element_nodes(type, in_.next_size(), physicals);
      }
      return count;
    });
  }

  void read_element_list() {
    Index left = in_.count_on_line(4, "elements");
    in_.start_values();
    std::pair<int, Index> last_set{0, 0};
    const auto read_labels_and_nodes = [&](const GmshElementType& type, std::int64_t tag,
                                           int labels) {
      if (const int physical = labels > 0 ? in_.next_int() : 0; physical != last_set.first) {
        last_set = {physical, physical_set({physical})};
      }
      in_.pass_ints(labels - 1);
      read_element_nodes(type, tag, last_set.second);
      --left;
    };
    while (left > 0 && !in_.is_binary()) {
      const std::int64_t tag = in_.next_size();
      const GmshElementType& type = in_.next_type();
      read_labels_and_nodes(type, tag, in_.next_int());
    }
    while (left > 0) {  // Bytes come in runs of one type.
      const GmshElementType& type = in_.next_type();
      const Index count = in_.next_count(1 + type.nodes, "elements");
      const int labels = in_.next_int();
      for (Index i = 0; i < count; ++i) {
        read_labels_and_nodes(type, in_.next_size(), labels);
      }
    }
  }

  TextReader text_;
  GmshScanner in_{text_};
  GmshContent content_;
  std::map<std::vector<int>, Index> set_numbers_{{{}, 0}};
  /// By dimension and tag.
  std::map<std::pair<int, int>, Index> entity_sets_;
};

}  // namespace

GmshContent read_gmsh_content(const std::filesystem::path& file, Notices& notices) {
  return SectionReader(file, read_text(file)).read(notices);
}

}  // namespace surfheat
