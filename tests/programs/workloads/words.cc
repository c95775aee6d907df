// Templates and exceptions for the compiler and linker, and new and delete for the result.
#include <cstdio>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Node {
  std::map<char, std::unique_ptr<Node>> children;
  std::vector<std::string> words;
};

void Insert(Node *node, const std::string &word) {
  if (word.back() == '7') throw std::invalid_argument("rejected the word " + word);
  for (const char letter : word.substr(0, 3)) {
    auto &child = node->children[letter];
    if (!child) child = std::make_unique<Node>();
    node = child.get();
  }
  node->words.push_back(word + " is long enough for the heap");
}

}  // namespace

int main() {
  Node root;
  size_t rejected = 0;
  for (unsigned i = 1; i <= 20000; i++) {
    try {
      Insert(&root, std::to_string(i * 2654435761U));
    } catch (const std::invalid_argument &error) {
      rejected += std::string(error.what()).size();
    }
  }
  std::vector<const Node *> pending{&root};
  while (!pending.empty()) {
    const Node *node = pending.back();
    pending.pop_back();
    for (const auto &entry : node->children) pending.push_back(entry.second.get());
    if (!node->words.empty()) std::printf("%zu %s\n", node->words.size(), node->words[0].c_str());
  }
  std::printf("%zu\n", rejected);
}
