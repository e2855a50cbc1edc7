#include "convert/sentence_piece_model.h"

#include <array>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/mapped_file.h"
#include "convert/lfs_pointer.h"

namespace qs::convert {
namespace {

/// The numbers of the fields in SentencePiece's protocol buffer.
enum ModelField { Pieces = 1, Trainer = 2, Normalizer = 3 };
enum PieceField { Text = 1, Score = 2, Type = 3 };
enum TrainerField { ModelType = 3, SpaceAsSuffix = 24 };
enum NormalizerField { CharacterMap = 2, DummyPrefix = 3, RemoveExtraSpaces = 4 };

[[noreturn]] void reportDamage() {
    throw Error("tokenizer.model is damaged, or is not a SentencePiece model. Download it again.");
}

/// Steps through the fields of one protocol buffer message.
class MessageReader {
public:
    explicit MessageReader(std::string_view message) : rest_(message) {}

    bool next() {
        if (rest_.empty()) return false;
        enum Encoding { Varint = 0, EightBytes = 1, Counted = 2, FourBytes = 5 };
        const uint64_t tag = takeVarint();
        field = tag >> 3;
        const uint64_t encoding = tag & 7;
        number = encoding == Varint || encoding == Counted ? takeVarint() : 0;
        switch (encoding) {
            case Varint:
                bytes = {};
                break;
            case EightBytes:
                bytes = take(8);
                break;
            case Counted:
                bytes = take(number);
                break;
            case FourBytes:
                bytes = take(4);
                break;
            default:
                reportDamage();
        }
        return true;
    }

    uint64_t field = 0;
    uint64_t number = 0;
    std::string_view bytes;

private:
    std::string_view take(uint64_t count) {
        if (count > rest_.size()) reportDamage();
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    uint64_t takeVarint() {
        uint64_t value = 0;
        for (int shift = 0; shift < 64; shift += 7) {
            const auto byte = static_cast<uint8_t>(take(1)[0]);
            value |= uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) return value;
        }
        reportDamage();
    }

    std::string_view rest_;
};

SentencePieceModel::Entry readEntry(std::string_view message) {
    SentencePieceModel::Entry entry;
    for (MessageReader reader(message); reader.next();) {
        if (reader.field == Text) entry.text = reader.bytes;
        if (reader.field == Score) {
            if (reader.bytes.size() != sizeof entry.score) reportDamage();
            std::memcpy(&entry.score, reader.bytes.data(), sizeof entry.score);
        }
        if (reader.field == Type) {
            if (reader.number < Normal || reader.number > Byte) reportDamage();
            entry.type = static_cast<TokenType>(reader.number);
        }
    }
    if (entry.text.empty() || std::isnan(entry.score)) reportDamage();
    return entry;
}

void requireBpe(std::string_view trainer) {
    constexpr std::array<std::string_view, 4> kinds = {"unigram", "BPE", "word", "char"};
    std::string_view kind = kinds[0];
    for (MessageReader reader(trainer); reader.next();) {
        if (reader.field == ModelType) {
            if (reader.number == 0 || reader.number > kinds.size()) reportDamage();
            kind = kinds[reader.number - 1];
        }
        if (reader.field == SpaceAsSuffix && reader.number != 0) {
            throw Error("tokenizer.model sets treat_whitespace_as_suffix, which Quantscope cannot use.");
        }
    }
    if (kind != "BPE") throw Error("tokenizer.model is a {} model. Only BPE can be converted.", kind);
}

}  // namespace

SentencePieceModel readSentencePieceModel(const std::filesystem::path& path) {
    const std::string bytes = readFile(path);
    refuseLfsPointer(bytes, path);
    SentencePieceModel model;
    // A file is written in this order, so one that is cut off lacks the last.
    std::string_view trainer;
    std::optional<std::string_view> normalizer;
    constexpr size_t maxEntries = 1 << 22;
    for (MessageReader reader(bytes); reader.next();) {
        if (reader.field == Pieces) model.entries.push_back(readEntry(reader.bytes));
        if (reader.field == Trainer) trainer = reader.bytes;
        if (reader.field == Normalizer) normalizer = reader.bytes;
        if (model.entries.size() > maxEntries) reportDamage();
    }
    if (model.entries.empty() || !normalizer) reportDamage();
    requireBpe(trainer);
    for (MessageReader reader(*normalizer); reader.next();) {
        if (reader.field == CharacterMap) model.mapsCharacters = !reader.bytes.empty();
        if (reader.field == DummyPrefix) model.addsSpacePrefix = reader.number != 0;
        if (reader.field == RemoveExtraSpaces) model.collapsesSpaces = reader.number != 0;
    }
    return model;
}

}  // namespace qs::convert
