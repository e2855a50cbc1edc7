#include "chat/markdown/md4c_reader.h"

#include <functional>

namespace qs::ui {

void Md4cReader::read(std::string_view source) {
    source_ = source;
    MD_PARSER parser = {};
    parser.flags = MD_FLAG_NOHTML | MD_FLAG_TABLES | MD_FLAG_STRIKETHROUGH | MD_FLAG_TASKLISTS |
                   MD_FLAG_PERMISSIVEURLAUTOLINKS;
    parser.enter_block = [](MD_BLOCKTYPE type, void* detail, void* reader) {
        static_cast<Md4cReader*>(reader)->enterBlock(type, detail);
        return 0;
    };
    parser.leave_block = [](MD_BLOCKTYPE type, void*, void* reader) {
        static_cast<Md4cReader*>(reader)->leaveBlock(type);
        return 0;
    };
    parser.enter_span = [](MD_SPANTYPE type, void* detail, void* reader) {
        static_cast<Md4cReader*>(reader)->enterSpan(type, detail);
        return 0;
    };
    parser.leave_span = [](MD_SPANTYPE, void*, void* reader) {
        static_cast<Md4cReader*>(reader)->leaveSpan();
        return 0;
    };
    parser.text = [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* reader) {
        static_cast<Md4cReader*>(reader)->addText(type, {text, size});
        return 0;
    };
    md_parse(source.data(), static_cast<MD_SIZE>(source.size()), &parser, this);
}

std::optional<size_t> Md4cReader::placeOf(std::string_view text) const {
    if (std::less()(text.data(), source_.data()) ||
        !std::less()(text.data(), source_.data() + source_.size()))
        return std::nullopt;
    return text.data() - source_.data();
}

}  // namespace qs::ui
