#include "lookups.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace oscar {
namespace {

constexpr size_t kWebMax = 256;  // phis

}  // namespace

size_t Lookups::Request(Window window, Instruction *user, bool far) {
  Group &group = groups_[{window.base, window.shift}];
  group.requests.push_back(requests_.size());
  group.far |= far;
  requests_.push_back({user, {}});
  return requests_.size() - 1;
}

// Capped, so that sums can't overflow.
uint64_t Lookups::Frequency(const BasicBlock *block) const {
  return std::min(analyses_.frequencies.getBlockFreq(block).getFrequency(), UINT64_MAX >> 16);
}

BasicBlock *Lookups::Home(Value *base) const {
  auto *instruction = dyn_cast<Instruction>(base);
  return instruction ? instruction->getParent() : analyses_.dominators.getRoot();
}

// Up the dominator tree, a block takes over the lookups below it if it runs no more often than
// they.
Lookups::Plan Lookups::MakePlan(Value *base, const Group &group) const {
  BasicBlock *home = Home(base);
  SmallMapVector<const DomTreeNode *, uint64_t, 8> below;
  Plan plan;
  for (const size_t request : group.requests) {
    BasicBlock *block = requests_[request].user->getParent();
    plan.blocks.insert(block);
    const DomTreeNode *node = analyses_.dominators.getNode(block);
    while (below.insert({node, 0}).second && node->getBlock() != home) node = node->getIDom();
  }
  SmallVector<const DomTreeNode *> nodes(make_first_range(below));
  stable_sort(nodes, [](auto *a, auto *b) { return a->getLevel() > b->getLevel(); });
  for (const DomTreeNode *node : nodes) {
    BasicBlock *block = node->getBlock();
    // Frequencies are rounded, and one lookup is less code than two.
    const bool cheaper = Frequency(block) - Frequency(block) / 16 <= below[node];
    if (cheaper && block->getTerminator() != base) plan.blocks.insert(block);
    plan.cost = plan.blocks.count(block) ? Frequency(block) : below[node];
    if (block != home) below[node->getIDom()] += plan.cost;
  }
  return plan;
}

// A base that a loop seldom changes, such as an interpreter's frame, is looked up where it changes.
// Its reach then flows through phis of its own.
void Lookups::TryToCarry(Key key) {
  const int64_t shift = key.second;
  const auto is_carried = [&](Value *base) {
    const auto found = groups_.find({base, shift});
    return found != groups_.end() && found->second.carried;
  };
  if (is_carried(key.first)) return;
  SetVector<PHINode *> web;
  web.insert(cast<PHINode>(key.first));
  uint64_t cost_now = 0;
  uint64_t cost_carried = 0;
  bool far = false;
  for (size_t i = 0; i < web.size(); i++) {
    PHINode *phi = web[i];
    if (const auto found = groups_.find({phi, shift}); found != groups_.end()) {
      cost_now += MakePlan(phi, found->second).cost;
      far |= found->second.far;
    }
    for (const Use &incoming : phi->incoming_values()) {
      Value *base = incoming.get()->stripPointerCasts();
      BasicBlock *from = phi->getIncomingBlock(incoming);
      if (base == from->getTerminator() || web.size() > kWebMax) return;
      if (!isa<PHINode>(base)) {
        if (!isa<ConstantData>(base))
          cost_carried += std::min(Frequency(from), Frequency(Home(base)));
      } else if (!is_carried(base)) {
        web.insert(cast<PHINode>(base));
      }
    }
  }
  if (cost_carried >= cost_now - cost_now / 4) return;

  Type *word = Type::getInt64Ty(key.first->getContext());
  for (PHINode *phi : web) groups_[{phi, shift}].carried = PHINode::Create(word, 2, "reach", phi);
  for (PHINode *phi : web) {
    PHINode *reach = groups_[{phi, shift}].carried;
    for (const Use &incoming : phi->incoming_values()) {
      BasicBlock *from = phi->getIncomingBlock(incoming);
      edges_.push_back(
          {reach, from,
           Request({incoming.get()->stripPointerCasts(), shift}, from->getTerminator(), far)});
    }
  }
}

Bounds Lookups::Placeholder(Key key, Instruction *before, bool far) {
  IRBuilder<> builder(before);
  const auto [base, shift] = key;
  const bool from_start = shift == Window::kFromStart;
  if (isa<ConstantData>(base) && !from_start) return {builder.getInt64(BOUNDS_ENDLESS), nullptr};
  // The base may be poison on the paths that do not use it.
  Value *address = builder.CreateFreeze(builder.CreatePtrToInt(base, builder.getInt64Ty()));
  if (from_start) {
    address = runtime_.Origin(builder, address);
  } else if (shift) {
    address = builder.CreateAdd(address, builder.getInt64(shift));
  }
  auto *placeholder = cast<Instruction>(builder.CreateFreeze(address));
  placeholders_.emplace_back(placeholder, far);
  return {placeholder, from_start ? address : nullptr};
}

void Lookups::PlaceGroup(Key key, const Group &group) {
  const Plan plan = MakePlan(key.first, group);
  SmallVector<BasicBlock *> places;
  SmallMapVector<BasicBlock *, Instruction *, 4>
      latest;  // the first user there, or the block's end
  for (const size_t request : group.requests) {
    Instruction *user = requests_[request].user;
    BasicBlock *place = user->getParent();
    for (const DomTreeNode *node = analyses_.dominators.getNode(place);
         node->getBlock() != Home(key.first);) {
      node = node->getIDom();
      if (plan.blocks.count(node->getBlock())) place = node->getBlock();
    }
    places.push_back(place);
    Instruction *&before = latest.insert({place, place->getTerminator()}).first->second;
    if (place == user->getParent() && user->comesBefore(before)) before = user;
  }
  SmallDenseMap<BasicBlock *, Bounds> results;
  for (const auto &[place, before] : latest) results[place] = Placeholder(key, before, group.far);
  for (const auto &[request, place] : zip(group.requests, places)) {
    requests_[request].result = results[place];
  }
}

void Lookups::Place() {
  const SmallVector<Key> keys(make_first_range(groups_));
  for (const Key &key : keys) {
    if (share_ && isa<PHINode>(key.first) && key.second != Window::kFromStart) TryToCarry(key);
  }
  for (const auto &[key, group] : groups_) {
    if (share_ && !group.carried) {
      PlaceGroup(key, group);
      continue;
    }
    for (const size_t request : group.requests) {
      Need &need = requests_[request];
      need.result =
          group.carried ? Bounds{group.carried, nullptr} : Placeholder(key, need.user, group.far);
    }
  }
  for (const Edge &edge : edges_) edge.reach->addIncoming(Result(edge.request).reach, edge.from);
}

size_t Lookups::Expand() {
  for (const auto &[placeholder, far] : placeholders_) {
    placeholder->replaceAllUsesWith(runtime_.Reach(placeholder, placeholder->getOperand(0), far));
    placeholder->eraseFromParent();
  }
  return placeholders_.size();
}

}  // namespace oscar
