BEGIN TRANSACTION;
CREATE TABLE checkpoints (
                thread_id TEXT NOT NULL,
                checkpoint_ns TEXT NOT NULL DEFAULT '',
                checkpoint_id TEXT NOT NULL,
                parent_checkpoint_id TEXT,
                type TEXT,
                checkpoint BLOB,
                metadata BLOB,
                PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id)
            );
CREATE TABLE research_events (
	run_id TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	event TEXT NOT NULL, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES research_runs (run_id) ON DELETE CASCADE
);
INSERT INTO "research_events" VALUES('bacf557c607e',1,'{"type":"run_started","query":"How many wind turbines does Veldra have, and how long is the Norvik barrage?","model":"gpt-4.1-mini"}');
INSERT INTO "research_events" VALUES('bacf557c607e',2,'{"type":"stage_changed","status":"planning"}');
INSERT INTO "research_events" VALUES('bacf557c607e',3,'{"type":"plan_made","round":1,"plan":{"summary":"Look each part up.","phases":[{"phase_id":"p1","name":"Phase 1","description":"","worker_tasks":[{"task_id":"t1","name":"Veldra wind","description":"Find out: Veldra wind","detailed_task_outline":"","needs_web_search":true,"temperature":0.0,"expected_output":"","queries":["Veldra wind"],"source":"any","output":null,"status":"pending"},{"task_id":"t2","name":"Norvik tides","description":"Find out: Norvik tides","detailed_task_outline":"","needs_web_search":true,"temperature":0.0,"expected_output":"","queries":["Norvik tides"],"source":"any","output":null,"status":"pending"}]}],"strategy_rationale":"","needs_additional_research":false,"language":"en","short_answer":false}}');
INSERT INTO "research_events" VALUES('bacf557c607e',4,'{"type":"stage_changed","status":"executing"}');
INSERT INTO "research_events" VALUES('bacf557c607e',5,'{"type":"task_changed","task_id":"t1","status":"in_progress","detail":""}');
INSERT INTO "research_events" VALUES('bacf557c607e',6,'{"type":"task_changed","task_id":"t2","status":"in_progress","detail":""}');
INSERT INTO "research_events" VALUES('bacf557c607e',7,'{"type":"action_started","task_id":"t1","tool":"search_and_fetch","subject":"Veldra wind"}');
INSERT INTO "research_events" VALUES('bacf557c607e',8,'{"type":"action_started","task_id":"t2","tool":"search_and_fetch","subject":"Norvik tides"}');
INSERT INTO "research_events" VALUES('bacf557c607e',9,'{"type":"source_read","task_id":"t1","url":"http://127.0.0.1:44295/veldra","title":"Wind on Veldra"}');
INSERT INTO "research_events" VALUES('bacf557c607e',10,'{"type":"source_read","task_id":"t2","url":"http://127.0.0.1:44295/norvik","title":"Tides at Norvik"}');
INSERT INTO "research_events" VALUES('bacf557c607e',11,'{"type":"task_changed","task_id":"t1","status":"completed","detail":"2 findings"}');
INSERT INTO "research_events" VALUES('bacf557c607e',12,'{"type":"task_changed","task_id":"t2","status":"completed","detail":"2 findings"}');
INSERT INTO "research_events" VALUES('bacf557c607e',13,'{"type":"stage_changed","status":"evaluating"}');
INSERT INTO "research_events" VALUES('bacf557c607e',14,'{"type":"evaluated","evaluation":{"is_complete":true,"completeness_score":0.95,"gaps":[],"disagreements":[]}}');
INSERT INTO "research_events" VALUES('bacf557c607e',15,'{"type":"stage_changed","status":"synthesizing"}');
INSERT INTO "research_events" VALUES('bacf557c607e',16,'{"type":"usage_changed","usage":{"model_calls":5,"input_tokens":3559,"output_tokens":314,"cost_usd":0.017926,"by_role":{"evaluator":{"model_calls":1,"input_tokens":437,"output_tokens":16,"cost_usd":0.0002004},"planner":{"model_calls":1,"input_tokens":859,"output_tokens":73,"cost_usd":0.0004604},"worker":{"model_calls":2,"input_tokens":1254,"output_tokens":81,"cost_usd":0.0006312},"writer":{"model_calls":1,"input_tokens":1009,"output_tokens":144,"cost_usd":0.000634}},"search_cost_usd":0.016,"seconds":1.08}}');
INSERT INTO "research_events" VALUES('bacf557c607e',17,'{"type":"section_checked","heading":"Executive Summary","text":"Veldra has 42 wind turbines.\n"}');
INSERT INTO "research_events" VALUES('bacf557c607e',18,'{"type":"section_checked","heading":"Figures","text":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. Norvik draws 63% of its power from tides.\n"}');
INSERT INTO "research_events" VALUES('bacf557c607e',19,'{"type":"section_checked","heading":"Interesting Findings","text":"- The Norvik barrage is 850 m long.\n"}');
INSERT INTO "research_events" VALUES('bacf557c607e',20,'{"type":"stage_changed","status":"completed"}');
CREATE TABLE research_format (
	version INTEGER NOT NULL, 
	PRIMARY KEY (version)
);
INSERT INTO "research_format" VALUES(1);
CREATE TABLE research_journal (
	run_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	written_on DATE NOT NULL, 
	entry TEXT NOT NULL, 
	PRIMARY KEY (run_id, kind, "key"), 
	FOREIGN KEY(run_id) REFERENCES research_runs (run_id) ON DELETE CASCADE
);
INSERT INTO "research_journal" VALUES('bacf557c607e','document','536593ea6f920493','2026-12-26','{"source":{"id":"536593ea6f920493","url":"http://127.0.0.1:44295/veldra","title":"Wind on Veldra","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"sketch":[851193403,1393738972,3368295829,1895021514]},"passages":[{"id":"63225b687230bb35","source_id":"536593ea6f920493","text":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","kind":"prose","position":0,"heading":"","page":null,"place":null}],"links":[],"unread":[]}');
INSERT INTO "research_journal" VALUES('bacf557c607e','document','8417e4997fd481ed','2026-12-26','{"source":{"id":"8417e4997fd481ed","url":"http://127.0.0.1:44295/norvik","title":"Tides at Norvik","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"sketch":[2685536923,596327047,3803546483,1895021514]},"passages":[{"id":"6af444e6e4450bfc","source_id":"8417e4997fd481ed","text":"Norvik draws 63% of its power from tides. The Norvik barrage is 850 m long. This page on “Tides at Norvik” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","kind":"prose","position":0,"heading":"","page":null,"place":null}],"links":[],"unread":[]}');
CREATE TABLE research_memory (
	run_id TEXT NOT NULL, 
	source_id TEXT NOT NULL, 
	terms TEXT NOT NULL, 
	PRIMARY KEY (run_id, source_id), 
	FOREIGN KEY(run_id) REFERENCES research_runs (run_id) ON DELETE CASCADE
);
CREATE TABLE research_runs (
	run_id TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	today DATE NOT NULL, 
	status TEXT NOT NULL, 
	owner TEXT, 
	stop_requested BOOLEAN NOT NULL, 
	queued BOOLEAN NOT NULL, 
	batch_key TEXT, 
	row_key TEXT, 
	follows TEXT, 
	"query" TEXT NOT NULL, 
	usage TEXT NOT NULL, 
	settings TEXT NOT NULL, 
	"plan" TEXT, 
	pause TEXT, 
	reply TEXT, 
	result TEXT, 
	earlier TEXT, 
	evidence TEXT, 
	PRIMARY KEY (run_id), 
	UNIQUE (batch_key, row_key)
);
INSERT INTO "research_runs" VALUES('bacf557c607e','2026-12-26 01:38:58.370753','2026-12-26','completed','ee85a816cdf92c49',0,0,NULL,NULL,NULL,'How many wind turbines does Veldra have, and how long is the Norvik barrage?','{"model_calls":5,"input_tokens":3559,"output_tokens":314,"cost_usd":0.017926,"by_role":{"evaluator":{"model_calls":1,"input_tokens":437,"output_tokens":16,"cost_usd":0.0002004},"planner":{"model_calls":1,"input_tokens":859,"output_tokens":73,"cost_usd":0.0004604},"worker":{"model_calls":2,"input_tokens":1254,"output_tokens":81,"cost_usd":0.0006312},"writer":{"model_calls":1,"input_tokens":1009,"output_tokens":144,"cost_usd":0.000634}},"search_cost_usd":0.016,"seconds":1.09}','{"model":"openai:gpt-4.1-mini","planner_model":null,"worker_model":null,"evaluator_model":null,"writer_model":null,"judge_model":null,"temperature":null,"provider":[],"reasoning":false,"context_window":null,"model_timeout":null,"max_concurrent_calls":null,"depth":"standard","max_rounds":null,"completeness_threshold":0.8,"approve":false,"max_iter":null,"max_cost":null,"max_tokens":null,"max_time":null,"docs":[],"search":[],"urls":[],"include_domains":[],"exclude_domains":[],"since":null,"allow_hosts":["127.0.0.1"],"fetch_timeout":20.0,"encodings":["utf_8","utf_16","cp1252","gb18030","cp932","cp1251"],"mcp_config":null,"language":null,"template":"report","words":null,"output_schema":null}','{"summary":"Look each part up.","phases":[{"phase_id":"p1","name":"Phase 1","description":"","worker_tasks":[{"task_id":"t1","name":"Veldra wind","description":"Find out: Veldra wind","detailed_task_outline":"","needs_web_search":true,"temperature":0.0,"expected_output":"","queries":["Veldra wind"],"source":"any","output":"Veldra has 42 wind turbines.\nThe Veldra wind farm opened in 2019.","status":"completed"},{"task_id":"t2","name":"Norvik tides","description":"Find out: Norvik tides","detailed_task_outline":"","needs_web_search":true,"temperature":0.0,"expected_output":"","queries":["Norvik tides"],"source":"any","output":"Norvik draws 63% of its power from tides.\nThe Norvik barrage is 850 m long.","status":"completed"}]}],"strategy_rationale":"","needs_additional_research":false,"language":"en","short_answer":false}',NULL,NULL,'{"run_id":"bacf557c607e","query":"How many wind turbines does Veldra have, and how long is the Norvik barrage?","status":"completed","stop_reason":"complete","report":"# Research Report\n\n## Executive Summary\n\nVeldra has 42 wind turbines. [1]\n\n## Main Findings\n\n### Figures\n\nVeldra has 42 wind turbines. [1] The Veldra wind farm opened in 2019. [1] Norvik draws 63% of its power from tides. [2]\n\n## Interesting Findings\n\n- The Norvik barrage is 850 m long. [2]\n\n## Sources\n\n[1] Wind on Veldra (2025-03-14) — <http://127.0.0.1:44295/veldra>\n\n[2] Tides at Norvik (2025-03-14) — <http://127.0.0.1:44295/norvik>\n\n## About this report\n\n- Claims: quoted 5\n- Claims resting on: a single source (5)\n- Sources: found 2, read 2, cited 2\n- Why it stopped: The research was judged complete.\n- Question: How many wind turbines does Veldra have, and how long is the Norvik barrage?\n- Date: 2026-12-26\n- Model: gpt-4.1-mini\n- Usage: model calls 5, input tokens 3559, output tokens 314, cost $0.0179, 1.1 s\n","errors":[],"sources":[{"id":"536593ea6f920493","url":"http://127.0.0.1:44295/veldra","title":"Wind on Veldra","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"number":1},{"id":"8417e4997fd481ed","url":"http://127.0.0.1:44295/norvik","title":"Tides at Norvik","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"number":2}],"claims":[{"text":"Veldra has 42 wind turbines.","verdict":"quoted","citations":[{"source":1,"source_id":"536593ea6f920493","passage_id":"63225b687230bb35","quote":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1},{"text":"Veldra has 42 wind turbines.","verdict":"quoted","citations":[{"source":1,"source_id":"536593ea6f920493","passage_id":"63225b687230bb35","quote":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1},{"text":"The Veldra wind farm opened in 2019.","verdict":"quoted","citations":[{"source":1,"source_id":"536593ea6f920493","passage_id":"63225b687230bb35","quote":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1},{"text":"Norvik draws 63% of its power from tides.","verdict":"quoted","citations":[{"source":2,"source_id":"8417e4997fd481ed","passage_id":"6af444e6e4450bfc","quote":"Norvik draws 63% of its power from tides. The Norvik barrage is 850 m long. This page on “Tides at Norvik” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1},{"text":"The Norvik barrage is 850 m long.","verdict":"quoted","citations":[{"source":2,"source_id":"8417e4997fd481ed","passage_id":"6af444e6e4450bfc","quote":"Norvik draws 63% of its power from tides. The Norvik barrage is 850 m long. This page on “Tides at Norvik” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1}],"fields":{},"usage":{"model_calls":5,"input_tokens":3559,"output_tokens":314,"cost_usd":0.017926,"by_role":{"evaluator":{"model_calls":1,"input_tokens":437,"output_tokens":16,"cost_usd":0.0002004},"planner":{"model_calls":1,"input_tokens":859,"output_tokens":73,"cost_usd":0.0004604},"worker":{"model_calls":2,"input_tokens":1254,"output_tokens":81,"cost_usd":0.0006312},"writer":{"model_calls":1,"input_tokens":1009,"output_tokens":144,"cost_usd":0.000634}},"search_cost_usd":0.016,"seconds":1.09},"document":{"kind":"report","title":"Research Report","language":"en","labels":{},"blocks":[{"kind":"heading","sentences":[{"text":"Executive Summary","verdict":null,"citations":[],"reason":"","calculation":null,"cells":[],"independent_sources":0}],"level":2,"columns":[]},{"kind":"paragraph","sentences":[{"text":"Veldra has 42 wind turbines.","verdict":"quoted","citations":[{"source":1,"source_id":"536593ea6f920493","passage_id":"63225b687230bb35","quote":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1}],"level":2,"columns":[]},{"kind":"heading","sentences":[{"text":"Main Findings","verdict":null,"citations":[],"reason":"","calculation":null,"cells":[],"independent_sources":0}],"level":2,"columns":[]},{"kind":"heading","sentences":[{"text":"Figures","verdict":null,"citations":[],"reason":"","calculation":null,"cells":[],"independent_sources":0}],"level":3,"columns":[]},{"kind":"paragraph","sentences":[{"text":"Veldra has 42 wind turbines.","verdict":"quoted","citations":[{"source":1,"source_id":"536593ea6f920493","passage_id":"63225b687230bb35","quote":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1},{"text":"The Veldra wind farm opened in 2019.","verdict":"quoted","citations":[{"source":1,"source_id":"536593ea6f920493","passage_id":"63225b687230bb35","quote":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1},{"text":"Norvik draws 63% of its power from tides.","verdict":"quoted","citations":[{"source":2,"source_id":"8417e4997fd481ed","passage_id":"6af444e6e4450bfc","quote":"Norvik draws 63% of its power from tides. The Norvik barrage is 850 m long. This page on “Tides at Norvik” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1}],"level":2,"columns":[]},{"kind":"heading","sentences":[{"text":"Interesting Findings","verdict":null,"citations":[],"reason":"","calculation":null,"cells":[],"independent_sources":0}],"level":2,"columns":[]},{"kind":"bullet","sentences":[{"text":"The Norvik barrage is 850 m long.","verdict":"quoted","citations":[{"source":2,"source_id":"8417e4997fd481ed","passage_id":"6af444e6e4450bfc","quote":"Norvik draws 63% of its power from tides. The Norvik barrage is 850 m long. This page on “Tides at Norvik” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","page":null,"place":null,"heading":""}],"reason":"","calculation":null,"cells":[],"independent_sources":1}],"level":2,"columns":[]}],"fields":{},"sources":[{"id":"536593ea6f920493","url":"http://127.0.0.1:44295/veldra","title":"Wind on Veldra","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"number":1},{"id":"8417e4997fd481ed","url":"http://127.0.0.1:44295/norvik","title":"Tides at Norvik","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"number":2}],"account":{"question":"How many wind turbines does Veldra have, and how long is the Norvik barrage?","written_on":"2026-12-26","model":"gpt-4.1-mini","usage":{"model_calls":5,"input_tokens":3559,"output_tokens":314,"cost_usd":0.017926,"by_role":{"evaluator":{"model_calls":1,"input_tokens":437,"output_tokens":16,"cost_usd":0.0002004},"planner":{"model_calls":1,"input_tokens":859,"output_tokens":73,"cost_usd":0.0004604},"worker":{"model_calls":2,"input_tokens":1254,"output_tokens":81,"cost_usd":0.0006312},"writer":{"model_calls":1,"input_tokens":1009,"output_tokens":144,"cost_usd":0.000634}},"search_cost_usd":0.016,"seconds":1.09},"sources_found":2,"sources_read":2,"open_questions":[],"problems":[],"errors":[],"stop_reason":"complete"}}}',NULL,'{"findings":[{"task_id":"t1","statement":"Veldra has 42 wind turbines.","passage_ids":["63225b687230bb35"],"score":0.0},{"task_id":"t1","statement":"The Veldra wind farm opened in 2019.","passage_ids":["63225b687230bb35"],"score":0.0},{"task_id":"t2","statement":"Norvik draws 63% of its power from tides.","passage_ids":["6af444e6e4450bfc"],"score":0.0},{"task_id":"t2","statement":"The Norvik barrage is 850 m long.","passage_ids":["6af444e6e4450bfc"],"score":0.0}],"passages":{"63225b687230bb35":{"id":"63225b687230bb35","source_id":"536593ea6f920493","text":"Veldra has 42 wind turbines. The Veldra wind farm opened in 2019. This page on “Wind on Veldra” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","kind":"prose","position":0,"heading":"","page":null,"place":null},"6af444e6e4450bfc":{"id":"6af444e6e4450bfc","source_id":"8417e4997fd481ed","text":"Norvik draws 63% of its power from tides. The Norvik barrage is 850 m long. This page on “Tides at Norvik” is kept by the regional utility, which revises it whenever its engineers finish a survey. It is meant for residents and visitors alike, and avoids jargon.","kind":"prose","position":0,"heading":"","page":null,"place":null}},"sources":{"536593ea6f920493":{"id":"536593ea6f920493","url":"http://127.0.0.1:44295/veldra","title":"Wind on Veldra","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"sketch":[851193403,1393738972,3368295829,1895021514]},"8417e4997fd481ed":{"id":"8417e4997fd481ed","url":"http://127.0.0.1:44295/norvik","title":"Tides at Norvik","author":null,"published":"2025-03-14","read_on":null,"teaser":false,"sketch":[2685536923,596327047,3803546483,1895021514]}}}');
CREATE TABLE research_uploads (
	run_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	content BLOB NOT NULL, 
	PRIMARY KEY (run_id, name), 
	FOREIGN KEY(run_id) REFERENCES research_runs (run_id) ON DELETE CASCADE
);
CREATE TABLE writes (
                thread_id TEXT NOT NULL,
                checkpoint_ns TEXT NOT NULL DEFAULT '',
                checkpoint_id TEXT NOT NULL,
                task_id TEXT NOT NULL,
                task_path TEXT NOT NULL DEFAULT '',
                idx INTEGER NOT NULL,
                channel TEXT NOT NULL,
                type TEXT,
                value BLOB,
                PRIMARY KEY (thread_id, checkpoint_ns, checkpoint_id, task_id, idx)
            );
CREATE INDEX ix_research_runs_created_at ON research_runs (created_at);
COMMIT;
