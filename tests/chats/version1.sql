-- A store of format 1, as its release wrote it. Every later version must open it whole.
CREATE TABLE chats (id INTEGER PRIMARY KEY, changed INTEGER NOT NULL, deleted INTEGER, title TEXT NOT NULL, leaf INTEGER NOT NULL, details TEXT NOT NULL);
CREATE TABLE messages (id INTEGER PRIMARY KEY, chat INTEGER NOT NULL, parent INTEGER NOT NULL, text TEXT NOT NULL, details TEXT NOT NULL, odds BLOB);
CREATE INDEX messages_of_chat ON messages (chat, parent);
CREATE INDEX chat_of_message ON messages (id, chat);
CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2', columnsize = 0);
CREATE TABLE presets (name TEXT PRIMARY KEY, settings TEXT NOT NULL);
CREATE TABLE draft (id INTEGER PRIMARY KEY CHECK (id = 1), message TEXT NOT NULL);
INSERT INTO chats VALUES (1, 1700000000500, NULL, 'Plan "B" für 東京', 3, '{"model":{"name":"Tiny","quant":"Q8_0","path":"/models/tiny.gguf"},"format":{"template":"own.jinja","template_source":"{{ messages }}","pre_tokenizer":"smollm"},"settings":{"system_prompt":"Be brief.","sampling":{"temperature":0.3,"top_k":7,"top_p":0.9,"min_p":0.01,"repeat_penalty":1.2,"frequency_penalty":-0.5,"presence_penalty":0.25,"penalty_window":32,"seed":18446744073709551615},"thinking":false}}');
INSERT INTO messages VALUES (2, 1, 0, CAST(X'476f006f6e' AS TEXT), '{"role":"user","time":1700000000000,"attachments":[{"name":"a.txt","text":"Line\n"}]}', NULL);
INSERT INTO messages VALUES (3, 1, 2, 'Yes', '{"role":"assistant","time":1700000000100,"reply":{"ending":"failed","failure":"No GPU.","model":"Tiny","quant":"Q8_0","template":"own.jinja","pre_tokenizer":"smollm","sampling":{"temperature":0.3,"top_k":7,"top_p":0.9,"min_p":0.01,"repeat_penalty":1.2,"frequency_penalty":-0.5,"presence_penalty":0.25,"penalty_window":32,"seed":18446744073709551615},"tokens":2,"prompt_tokens":30,"cached_tokens":20,"dropped_messages":4,"tokens_per_second":12.5,"first_token_seconds":0.25,"thinking_seconds":1.5,"prompt_shared":0,"prompt_rest":"<s>Go"}}', X'828505fa3f0000000002828305fa3f0000006259658302fa3e800000f68509fa3f800000020380');
INSERT INTO messages VALUES (4, 1, 2, 'No', '{"role":"assistant","time":1700000000200,"reply":{"ending":"writing","sampling":{"temperature":0.7,"top_k":40,"top_p":0.95,"min_p":0.05,"repeat_penalty":1,"frequency_penalty":0,"presence_penalty":0,"penalty_window":64},"tokens":0,"prompt_tokens":0,"cached_tokens":0,"dropped_messages":0,"tokens_per_second":0.0,"first_token_seconds":0.0,"thinking_seconds":0.0,"prompt_shared":0}}', NULL);
INSERT INTO presets VALUES ('Terse', '{"system_prompt":"Be brief.","sampling":{"temperature":0.3,"top_k":7,"top_p":0.9,"min_p":0.01,"repeat_penalty":1.2,"frequency_penalty":-0.5,"presence_penalty":0.25,"penalty_window":32,"seed":18446744073709551615},"thinking":false}');
INSERT INTO draft VALUES (1, '{"text":"Half"}');
INSERT INTO words (rowid, text) VALUES (1, 'Plan "B" für  東  京 ');
INSERT INTO words (rowid, text) VALUES (2, 'a.txt:
```
Line
```

Go on');
INSERT INTO words (rowid, text) VALUES (3, 'Yes');
INSERT INTO words (rowid, text) VALUES (4, 'No');
PRAGMA user_version = 1;
