// Times the Chat page through the real window. Run it on a display, with nothing else running:
//   QUANTSCOPE_BENCH_MODEL=FILE build/tests/chat_bench [PART...]

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "base/json.h"
#include "base/stopwatch.h"
#include "ui/chat_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

/// Made-up words, as unevenly used as those of a real language.
class Words {
public:
    Words() {
        std::vector<double> weights;
        for (int rank = 1; rank <= 50'000; ++rank) weights.push_back(1.0 / rank);
        rank_ = {weights.begin(), weights.end()};
    }

    static std::string ofRank(size_t rank) {
        std::string word;
        for (size_t rest = rank + 1; rest > 0; rest /= 60)
            word += {"tnsrhldcmfpg"[rest % 12], "eaoiu"[rest / 12 % 5]};
        return word;
    }
    std::string next() { return ofRank(rank_(random_)); }

    /// About `tokens` of them, as Markdown of one kind or of all.
    std::vector<std::string> markdown(const QString& kind, size_t tokens) {
        const QStringList kinds = {"paragraph", "list", "paragraph", "code", "table"};
        std::vector<std::string> pieces;
        for (int block = 0; pieces.size() < tokens; ++block) {
            const QString now = kind == "mixed" ? kinds[block % kinds.size()] : kind;
            const size_t end = kind == "mixed" ? pieces.size() + 90 : tokens;
            if (now == "code") pieces.emplace_back("```python\n");
            if (now == "table") pieces.emplace_back("| Name | Value | Note |\n|---|--:|---|\n");
            while (pieces.size() < end) addLine(now, pieces);
            pieces.emplace_back(now == "code" ? "```\n\n" : "\n\n");
        }
        return pieces;
    }

private:
    void addLine(const QString& kind, std::vector<std::string>& pieces) {
        for (int word = 0; word < 9; ++word) {
            const char* before = kind == "table" && word % 3 == 0 ? "| "
                                 : word > 0                       ? ""
                                 : kind == "list"                 ? "1. "
                                 : kind == "code"                 ? "if "
                                                                  : "";
            const char* mark = word == 4 && random_() % 8 == 0 ? kind == "code" ? "'" : "**" : "";
            pieces.push_back(before + (mark + next()) + mark +
                             (word == 8 && kind != "paragraph" ? "\n" : " "));
        }
    }

    std::mt19937 random_{1};
    std::discrete_distribution<size_t> rank_;
};

chats::Conversation madeUpChat(Words& words, int messages, bool withOdds) {
    chats::Conversation chat = chatOf(words.next() + ' ' + words.next() + ' ' + words.next(), {});
    for (int index = 0; index < messages; ++index) {
        chats::Message message{.parent = chat.header.leaf, .role = chats::Role(index % 2)};
        std::vector<runtime::TokenOdds> odds;
        for (const std::string& piece :
             words.markdown(index % 2 ? "mixed" : "paragraph", index % 2 ? 270 : 25)) {
            const auto begin = static_cast<uint32_t>(message.text.size());
            message.text += piece;
            if (withOdds && index % 2)
                odds.push_back({9999,
                                0.6F,
                                begin,
                                static_cast<uint32_t>(message.text.size()),
                                {4, {9999, 0.1F, piece}}});
        }
        message.odds = chats::packOdds(odds);
        message.reply.ending = chats::Ending::Finished;
        chat.add(std::move(message));
    }
    return chat;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/// Milliseconds from the action to its result on screen.
double timeUntil(const std::function<void()>& action, const std::function<bool()>& done) {
    const Stopwatch watch;
    action();
    while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QCoreApplication::processEvents();
    return watch.seconds() * 1000;
}

void report(const std::string& name, const std::vector<double>& values, const char* unit = "ms") {
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    fmt::print("{:44} {:8.3f} {} ({:.3f} to {:.3f})\n", name, median(values), unit, *least, *most);
}

}  // namespace

class ChatBench : public QObject {
    Q_OBJECT
    Scratch qtSettings_;
    const QString model_ = qEnvironmentVariable("QUANTSCOPE_BENCH_MODEL");
    const QString story_ = "Write a long story about a lighthouse keeper, in ten numbered chapters.";

    static double ask(const ChatDriver& app, const QString& message) {
        app.editor()->setPlainText(message);
        return timeUntil([&] { app.click("Send"); },
                         [&] { return !app.window->findChild<ui::Replier*>()->chat(); });
    }

private slots:
    void initTestCase() { prepareChatTests(qtSettings_); }

    /// Each token is parsed, laid out and painted by itself, though the window gathers those of 50 ms.
    void streaming() {
        ChatDriver app;
        app.click("Chat");
        app.settle();
        for (const char* kind : {"mixed", "paragraph", "list", "code", "table"}) {
            const std::vector<std::string> pieces = Words().markdown(kind, 20'100);
            std::vector<double> early;
            std::vector<double> late;
            std::vector<double> ratios;
            for (int round = 0; round < 5; ++round) {
                const auto chat = std::make_shared<chats::Conversation>(chatOf("", {"Go", ""}));
                app.transcript().setLive(chat->header.leaf);
                app.transcript().showChat(chat);
                size_t done = 0;
                const auto stream = [&](size_t end, size_t step) {
                    const size_t count = end - done;
                    const Stopwatch watch;
                    while (done < end) {
                        for (const size_t last = std::min(end, done + step); done < last; ++done)
                            chat->change(chat->header.leaf).text += pieces[done];
                        app.transcript().showLive({});
                        QCoreApplication::processEvents();
                    }
                    return watch.seconds() * 1000 / static_cast<double>(count);
                };
                stream(1, 1);
                early.push_back(stream(200, 1));
                stream(19'900, 100);
                late.push_back(stream(20'100, 1));
                ratios.push_back(late.back() / early.back());
            }
            report(fmt::format("{}: tokens around the 100th", kind), early);
            report(fmt::format("{}: around the 20,000th", kind), late);
            report(fmt::format("{}: ratio", kind), ratios, "x");
        }
    }

    void history() {
        ChatDriver app;
        Words words;
        std::vector<chats::Conversation> all;
        all.reserve(10'002);
        for (int index = 0; index < 10'000; ++index) all.push_back(madeUpChat(words, 10, false));
        all.push_back(madeUpChat(words, 1000, true));
        all.back().header.title = "1,000 messages";
        all.push_back(chatOf("A 20,000-token reply",
                             {"Go", fmt::to_string(fmt::join(words.markdown("mixed", 20'000), ""))}));
        chats::Store().add(all);
        all = {};
        fmt::print("The store takes {} MB\n",
                   std::filesystem::file_size(chats::defaultStorePath()) / 1'000'000);

        report("List the chats", {timeUntil([&] { app.click("Chat"); },
                                            [&] { return app.history()->model()->rowCount() > 0; })});
        app.settle();
        const auto* archive = app.window->findChild<ui::Archive*>();
        for (const int row : {2, 1}) {
            const QModelIndex index = app.history()->model()->index(row, 0);
            std::vector<double> times;
            for (int round = 0; round < 7; ++round) {
                app.click("New chat");
                const auto open = [&] {
                    QTest::mouseClick(app.history()->viewport(), Qt::LeftButton, {},
                                      app.history()->visualRect(index).center());
                };
                times.push_back(timeUntil(open, [&] { return app.transcript().count() > 0; }));
            }
            report("Open: " + index.data().toString().toStdString(), times);
        }
        auto* search = app.findByAccessibleName<QLineEdit>("Search chats");
        const std::string common = Words::ofRank(0);
        for (const auto& [name, query] :
             {std::pair("a rare word", Words::ofRank(30'000)),
              {"a word in no chat", "zebra"},
              {"a usual word", Words::ofRank(300)},
              {"the commonest word", common},
              {"three common words", common + ' ' + Words::ofRank(1) + ' ' + Words::ofRank(70)}}) {
            std::vector<double> times;
            for (int round = 0; round < 7; ++round) {
                timeUntil([&] { search->clear(); }, [&] { return archive->isIdle(); });
                times.push_back(timeUntil([&, text = query] { search->setText(ui::fromUtf8(text)); },
                                          [&] { return archive->isIdle(); }));
            }
            report(fmt::format("Search: {}", name), times);
        }
        search->clear();
        app.command("Delete the chat");
        app.settle();
        report("Quit, erasing a deleted chat", {timeUntil([&] { app.quit(); }, [] { return true; })});
    }

    /// The same seed gives both the same reply.
    void generation() {
        ChatDriver app;
        app.openChat(model_);
        std::vector<double> ratios;
        std::vector<double> speeds;
        for (int seed = 1; seed <= 9; ++seed) {
            app.click("New chat");
            app.findByAccessibleName<QLineEdit>("Seed")->selectAll();
            QTest::keyClicks(app.findByAccessibleName<QLineEdit>("Seed"), QString::number(seed));
            ask(app, story_);
            const chats::ReplyRecord& window = app.lastRecord();
            const Json cli = parseJson(
                runCli({"run", model_.toStdString(), "-p", story_.toStdString(), "--seed",
                        std::to_string(seed), "-ngl", "0", "-n", std::to_string(window.tokens), "--json"})
                    .out,
                "run");
            speeds.push_back(window.tokensPerSecond);
            ratios.push_back(window.tokensPerSecond / cli["tokens_per_second"].get<double>());
            fmt::print("{} tokens: {:.1f} tok/s, {:.3f} of the CLI's\n", window.tokens, speeds.back(),
                       ratios.back());
        }
        report("Window", speeds, "tok/s");
        report("Window against CLI", ratios, "x");
    }

    void stopping() {
        ChatDriver app;
        app.openChat(model_);
        std::mt19937 random(3);
        const auto* session = app.window->findChild<ui::ChatSession*>();
        for (const bool inPrompt : {true, false}) {
            std::vector<double> times;
            for (int round = 0; round < 11; ++round) {
                app.click("New chat");
                const std::string filler =
                    fmt::to_string(fmt::join(Words().markdown("paragraph", inPrompt ? 3000 : 1), ""));
                app.editor()->setPlainText(QString::number(round) + ui::fromUtf8(filler) + story_);
                timeUntil([&] { app.click("Send"); },
                          [&] {
                              return inPrompt ? app.transcript().count() > 0
                                              : !app.replies().value(0).isEmpty();
                          });
                QTest::qWait(static_cast<int>(random() % (inPrompt ? 3000 : 200)));
                if (session->state() != ui::ChatSession::State::Replying) continue;
                times.push_back(timeUntil([&] { app.click("Stop"); },
                                          [&] { return app.find<QPushButton>("send")->text() == "Send"; }));
            }
            report(inPrompt ? "Stop in the prompt" : "Stop in the reply", times);
        }
    }

    void followUps() {
        ChatDriver app;
        app.openChat(model_);
        QTest::keyClicks(app.findByAccessibleName<QLineEdit>("Seed"), "1");
        const auto turn = [&](const char* name, const QString& message) {
            const int before = app.lastRecord().promptTokens + app.lastRecord().tokens;
            ask(app, message);
            const chats::ReplyRecord& reply = app.lastRecord();
            fmt::print("{}: {} tokens are new, {} of {} were read; first token in {:.0f} ms\n", name,
                       reply.promptTokens - before, reply.promptTokens - reply.cachedTokens,
                       reply.promptTokens, reply.firstTokenSeconds * 1000);
        };
        ask(app, story_);
        for (const char* message : {"Now write an eleventh.", "Name its people.", "Give it a title."})
            turn("Follow-up", message);
        app.click("New chat");
        ask(app, "Hello");
        app.settle();
        app.choose(app.titles().last());
        turn("After another chat", "Who is it for?");

        Words words;
        chats::Conversation chat = madeUpChat(words, 1000, false);
        chat.header.title = "Long";
        app.showStored(chat);
        ask(app, "Say yes.");
        app.editor()->setPlainText("Say no.");
        const auto answered = [&] {
            return app.transcript().count() == 1004 && !app.transcript().messageAt(1003).text.empty();
        };
        report("Send to first text, after 1,000 messages", {timeUntil([&] { app.click("Send"); }, answered)});
    }
};

QTEST_MAIN(ChatBench)
#include "chat_bench.moc"
