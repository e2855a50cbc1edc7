#include "gguf/writer.h"

#include "base/mapped_file.h"
#include "gguf/file.h"
#include "support/raw_gguf.h"
#include "support/support.h"

using namespace qs;
using gguf::Metadata;
using gguf::Value;
using gguf::Writer;
using quant::Type;

namespace {

/// Delivers one byte at a time.
Writer::Producer producerOf(const std::string& bytes) {
    return [bytes](const Writer::Sink& sink) {
        for (const char& byte : bytes) sink({reinterpret_cast<const uint8_t*>(&byte), 1});
    };
}

template <class... T>
void addExtremes(Metadata& metadata) {
    for (const Value& value :
         {Value::array<T>({std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()})...}) {
        metadata.set(std::string(gguf::typeName(value.elementType())), value);
    }
}

}  // namespace

class WriterTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

private slots:
    void writesTheSameBytesAsAnIndependentBuilder() {
        for (const uint32_t alignment : {8, 32, 256}) {
            Metadata metadata;
            metadata.set("general.alignment", Value::scalar(alignment));
            metadata.set("words", Value::array<std::string>({"a", "", "bc"}));
            Writer writer(metadata);
            writer.addTensor("bytes", {3}, Type::I8, producerOf("abc"));
            writer.addTensor("blocks", {32, 2}, Type::Q4_0, producerOf(std::string(36, 'q')));
            writer.write(scratch_ / "same.gguf");

            test::RawGguf raw{.alignment = alignment};
            raw.pair("general.alignment", 4, raw.number(alignment));
            raw.pair("words", 9, raw.arrayHead(8, 3) + raw.text("a") + raw.text("") + raw.text("bc"));
            raw.tensor("bytes", {3}, 24, "abc").tensor("blocks", {32, 2}, 2, std::string(36, 'q'));
            const std::string expected = raw.bytes() + std::string(alignment - 36 % alignment, 0);
            QCOMPARE(readFile(scratch_ / "same.gguf"), expected);
            QCOMPARE(writer.fileBytes(), expected.size());
        }
    }

    void everyValueTypeRoundTrips() {
        Metadata metadata;
        addExtremes<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, uint64_t, int64_t, float, double,
                    bool>(metadata);
        metadata.set("nested",
                     Value::array<Value>({Value::array<std::string>({"x\n"}), Value::array<float>({0.1F})}));
        Writer(metadata).write(scratch_ / "values.gguf");

        const auto file = gguf::File::open(scratch_ / "values.gguf");
        std::string text;
        for (const auto& [key, value] : file->metadata().entries())
            text += value.typeText() + value.preview(99) + ' ';
        QCOMPARE(
            QString::fromStdString(text),
            "u8[2][0, 255] i8[2][-128, 127] u16[2][0, 65535] i16[2][-32768, 32767] u32[2][0, 4294967295] "
            "i32[2][-2147483648, 2147483647] u64[2][0, 18446744073709551615] "
            "i64[2][-9223372036854775808, 9223372036854775807] f32[2][-3.4028235e+38, 3.4028235e+38] "
            "f64[2][-1.7976931348623157e+308, 1.7976931348623157e+308] bool[2][false, true] "
            "array[2][[\"x\\n\"], [0.1]] ");
    }

    void typedReadsNameTheKeyThatHoldsSomethingElse() {
        Metadata metadata;
        metadata.set("count", Value::scalar(1));
        metadata.set("count", Value::scalar<uint16_t>(7));
        metadata.set("list", Value::array<int32_t>({1}));
        metadata.set("vast", Value::scalar(UINT64_MAX));
        QCOMPARE(metadata.entries().size(), 3U);
        QCOMPARE(metadata.integer("count"), 7);
        QCOMPARE(metadata.number("count"), 7.0);
        QVERIFY(!metadata.string("absent"));
        QS_VERIFY_ERROR(metadata.string("count"), "key count");
        QS_VERIFY_ERROR(metadata.integer("list"), "list holds i32[1]");
        QS_VERIFY_ERROR(metadata.integer("vast"), "too large");
        QS_VERIFY_ERROR(metadata.find("list")->integer(1), "no element 1");
    }

    void previewsAreCutBetweenCharacters() {
        const Value value = Value::scalar<std::string>("田中\n田中");
        QCOMPARE(value.elementText(0), "田中\n田中");
        QCOMPARE(value.preview(14), "田中\\n田中");
        QCOMPARE(value.preview(8), "田…");
        QCOMPARE(Value::scalar<std::string>("\xed\xa0\x80\xc0").preview(99), R"(\xed\xa0\x80\xc0)");
    }

    void refusesTensorsThatCouldNotBeRead() {
        Writer writer({});
        writer.addTensor("a", {1}, Type::I8, producerOf("x"));
        QS_VERIFY_ERROR(writer.addTensor("a", {1}, Type::I8, {}), "two tensors named a");
        QS_VERIFY_ERROR(writer.addTensor("b", {48, 2}, Type::Q8_0, {}), "multiple of 32");
        QS_VERIFY_ERROR(writer.addTensor("c", {UINT64_MAX, 2}, Type::F32, {}), "too large");
    }

    void aFailedWriteLeavesTheOldFileAndNothingElse() {
        const auto path = scratch_.write("alone/old.gguf", "old");
        const auto writeOne = [&](uint64_t size, const Progress& progress) {
            Writer writer({});
            writer.addTensor("a", {size}, Type::I8, producerOf("abc"));
            writer.write(path, progress);
        };
        std::stop_source stopped;
        stopped.request_stop();
        QS_VERIFY_ERROR(writeOne(4, {}), "given 3 bytes");
        QS_VERIFY_ERROR(writeOne(3, {.stop = stopped.get_token()}), "Cancelled");
        QS_VERIFY_ERROR(writeOne(uint64_t{1} << 55, {}), "Not enough disk space");
        QCOMPARE(readFile(path), "old");
        QCOMPARE(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}), 1);
    }
};

QTEST_GUILESS_MAIN(WriterTest)
#include "writer_test.moc"
