#pragma once

// The files in runtime/families: a small random model of each family, from llama.cpp's converter.

#include "runtime/context.h"
#include "support/tiny_model.h"

namespace qs::test {

std::vector<std::string> familyCases();
std::filesystem::path familyFile(const std::string& name);
std::shared_ptr<const runtime::Model> familyModel(const std::string& name);
/// A copy that can be changed.
TinyModel editableFamilyModel(const std::string& name);
/// The adapter that the case's logits were recorded with, if any.
std::vector<runtime::AdapterChoice> familyAdapters(const std::string& name);
/// Adds a column "name", and a row for each case.
void addFamilyRows();

/// The tokens that logits are on record for.
std::vector<int32_t> goldenTokens(int count);
std::vector<float> allLogits(runtime::Context& context, std::span<const int32_t> tokens, int position = 0);

/// A batch of those tokens in which every tenth is an output, and their rows from the logits of all.
std::pair<std::vector<graph::BatchToken>, std::vector<float>> everyTenthOutput(const std::vector<float>& all);

}  // namespace qs::test
