-- The rows of arena.db in this release's PostgreSQL schema, from pg_dump --inserts.
-- The functions of its queue, Procrastinate, are here without their bodies.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.procrastinate_job_event_type AS ENUM (
    'deferred',
    'started',
    'deferred_for_retry',
    'failed',
    'succeeded',
    'cancelled',
    'abort_requested',
    'aborted',
    'scheduled',
    'retried'
);
CREATE TYPE public.procrastinate_job_status AS ENUM (
    'todo',
    'doing',
    'succeeded',
    'failed',
    'cancelled',
    'aborting',
    'aborted'
);
CREATE TYPE public.procrastinate_job_to_defer_v1 AS (
	queue_name character varying,
	task_name character varying,
	priority integer,
	lock text,
	queueing_lock text,
	args jsonb,
	scheduled_at timestamp with time zone
);
CREATE FUNCTION public.procrastinate_cancel_job_v1(job_id bigint, abort boolean, delete_job boolean) RETURNS bigint
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_defer_jobs_v1(jobs public.procrastinate_job_to_defer_v1[]) RETURNS bigint[]
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_defer_periodic_job_v2(_queue_name character varying, _lock character varying, _queueing_lock character varying, _task_name character varying, _priority integer, _periodic_id character varying, _defer_timestamp bigint, _args jsonb) RETURNS bigint
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.procrastinate_jobs (
    id bigint NOT NULL,
    queue_name character varying(128) NOT NULL,
    task_name character varying(128) NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    lock text,
    queueing_lock text,
    args jsonb DEFAULT '{}'::jsonb NOT NULL,
    status public.procrastinate_job_status DEFAULT 'todo'::public.procrastinate_job_status NOT NULL,
    scheduled_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    abort_requested boolean DEFAULT false NOT NULL,
    worker_id bigint,
    CONSTRAINT check_not_todo_abort_requested CHECK ((NOT ((status = 'todo'::public.procrastinate_job_status) AND (abort_requested = true))))
);
CREATE FUNCTION public.procrastinate_fetch_job_v2(target_queue_names character varying[], p_worker_id bigint) RETURNS public.procrastinate_jobs
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_finish_job_v1(job_id bigint, end_status public.procrastinate_job_status, delete_job boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_notify_queue_abort_job_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_notify_queue_job_inserted_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_prune_stalled_workers_v1(seconds_since_heartbeat double precision) RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_register_worker_v1() RETURNS TABLE(worker_id bigint)
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_retry_job_v1(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_retry_job_v2(job_id bigint, retry_at timestamp with time zone, new_priority integer, new_queue_name character varying, new_lock character varying) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_trigger_function_status_events_update_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_unlink_periodic_defers_v1() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_unregister_worker_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE FUNCTION public.procrastinate_update_heartbeat_v1(worker_id bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN END $$;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.archives (
    digest character varying NOT NULL,
    zip bytea NOT NULL
);
CREATE TABLE public.bots (
    id integer NOT NULL,
    name character varying NOT NULL,
    key character varying NOT NULL,
    owner_id integer,
    house boolean NOT NULL
);
CREATE SEQUENCE public.bots_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.bots_id_seq OWNED BY public.bots.id;
CREATE TABLE public.entries (
    tournament_id integer NOT NULL,
    version_id integer NOT NULL,
    active boolean NOT NULL,
    barred boolean NOT NULL,
    entered bigint NOT NULL
);
CREATE TABLE public.logs (
    match_id integer NOT NULL,
    "position" integer NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE public.matches (
    id integer NOT NULL,
    tournament_id integer NOT NULL,
    lineup character varying NOT NULL,
    first integer NOT NULL,
    games integer NOT NULL,
    state character varying NOT NULL,
    active boolean NOT NULL,
    error character varying,
    finished bigint
);
CREATE SEQUENCE public.matches_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.matches_id_seq OWNED BY public.matches.id;
CREATE TABLE public.parts (
    match_id integer NOT NULL,
    "position" integer NOT NULL,
    version_id integer NOT NULL,
    wins integer NOT NULL,
    faults_json character varying
);
CREATE TABLE public.procrastinate_events (
    id bigint NOT NULL,
    job_id bigint NOT NULL,
    type public.procrastinate_job_event_type,
    at timestamp with time zone DEFAULT now()
);
CREATE SEQUENCE public.procrastinate_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_events_id_seq OWNED BY public.procrastinate_events.id;
CREATE SEQUENCE public.procrastinate_jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_jobs_id_seq OWNED BY public.procrastinate_jobs.id;
CREATE TABLE public.procrastinate_periodic_defers (
    id bigint NOT NULL,
    task_name character varying(128) NOT NULL,
    defer_timestamp bigint,
    job_id bigint,
    periodic_id character varying(128) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.procrastinate_periodic_defers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.procrastinate_periodic_defers_id_seq OWNED BY public.procrastinate_periodic_defers.id;
CREATE TABLE public.procrastinate_workers (
    id bigint NOT NULL,
    last_heartbeat timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE public.procrastinate_workers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.procrastinate_workers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.ratings (
    id integer NOT NULL,
    tournament_id integer NOT NULL,
    version_id integer NOT NULL,
    elo double precision NOT NULL,
    low double precision NOT NULL,
    high double precision NOT NULL,
    games bigint NOT NULL,
    created bigint NOT NULL
);
CREATE SEQUENCE public.ratings_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.ratings_id_seq OWNED BY public.ratings.id;
CREATE TABLE public.records (
    match_id integer NOT NULL,
    games bytea NOT NULL
);
CREATE TABLE public.submissions (
    id integer NOT NULL,
    tournament_id integer NOT NULL,
    user_id integer,
    name character varying NOT NULL,
    digest character varying,
    state character varying NOT NULL,
    outcome_json character varying,
    created bigint NOT NULL
);
CREATE SEQUENCE public.submissions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.submissions_id_seq OWNED BY public.submissions.id;
CREATE TABLE public.tournaments (
    id integer NOT NULL,
    name character varying NOT NULL,
    key character varying NOT NULL,
    rules_json character varying NOT NULL,
    limits_json character varying NOT NULL,
    seats integer NOT NULL,
    games_per_lineup integer NOT NULL,
    games_per_match integer NOT NULL,
    seed bytea NOT NULL,
    practice boolean NOT NULL,
    bots_per_user integer NOT NULL,
    deadline bigint,
    closed bigint,
    created bigint NOT NULL,
    revision integer NOT NULL,
    scheduled_revision integer NOT NULL
);
CREATE SEQUENCE public.tournaments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tournaments_id_seq OWNED BY public.tournaments.id;
CREATE TABLE public.users (
    id integer NOT NULL,
    name character varying NOT NULL,
    key character varying NOT NULL,
    token_hash character varying,
    organiser boolean NOT NULL,
    created bigint NOT NULL
);
CREATE SEQUENCE public.users_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.users_id_seq OWNED BY public.users.id;
CREATE TABLE public.versions (
    id integer NOT NULL,
    bot_id integer NOT NULL,
    number integer NOT NULL,
    digest character varying NOT NULL,
    pins character varying NOT NULL,
    created bigint NOT NULL
);
CREATE SEQUENCE public.versions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.versions_id_seq OWNED BY public.versions.id;
CREATE TABLE public.workers (
    name character varying NOT NULL,
    jobs integer NOT NULL,
    alive_until bigint NOT NULL
);
ALTER TABLE ONLY public.bots ALTER COLUMN id SET DEFAULT nextval('public.bots_id_seq'::regclass);
ALTER TABLE ONLY public.matches ALTER COLUMN id SET DEFAULT nextval('public.matches_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_events ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_events_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_jobs ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_jobs_id_seq'::regclass);
ALTER TABLE ONLY public.procrastinate_periodic_defers ALTER COLUMN id SET DEFAULT nextval('public.procrastinate_periodic_defers_id_seq'::regclass);
ALTER TABLE ONLY public.ratings ALTER COLUMN id SET DEFAULT nextval('public.ratings_id_seq'::regclass);
ALTER TABLE ONLY public.submissions ALTER COLUMN id SET DEFAULT nextval('public.submissions_id_seq'::regclass);
ALTER TABLE ONLY public.tournaments ALTER COLUMN id SET DEFAULT nextval('public.tournaments_id_seq'::regclass);
ALTER TABLE ONLY public.users ALTER COLUMN id SET DEFAULT nextval('public.users_id_seq'::regclass);
ALTER TABLE ONLY public.versions ALTER COLUMN id SET DEFAULT nextval('public.versions_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.archives VALUES ('0e4ad08a64f3c36a26aa41bf91cb32a21bce0891c40697f3a1c2fafa7a50fb7d', '\x504b0304140000000800000021005ece9b5087000000aa00000006000000626f742e7079258e3b0ec2301044fb3dc5c89523051f2005053d12a2a08d56ce2644f8836c1394db638769e7bdd128a56e8ef70c0e3b9c2cece0e32646294534a7e8c149028f797a61f5ef980a2eb1f4b856a8c763952f1159c739e3ce618a5ed7ba1b083593cc605b741637f7d82a3b1c4687d3f918f8632d49ca270534d2a4b018fb8cab15dd1cd3fee48e7e504b01021403140000000800000021005ece9b5087000000aa000000060000000000000000000000a48100000000626f742e7079504b0506000000000100010034000000ab0000000000');
INSERT INTO public.archives VALUES ('6d23b4c7489c8dc45ea549bb427e445ab2bc15b7b15e2b03e54ad49db3c4131a', '\x504b03041400000008000000210026afcf959b000000c900000006000000626f742e7079258eb10ec2300c44f77cc529532b857e402518589890985891495c5ab549509216faf724e1065bf2bd3b594a795be3c811696468bfba048a18a7d758f694a0c975524a2186e02d28b0a347343326fbf621e1ec93c2d56fac709ff82384d00bc5884b60367b93edb617c8323c80746a222f83c296d9be265a1c4eb5e08f15054e6b70b0f46d0ad7d9ec468599f7e342f66908e5d2d7d9d59f5bf103504b010214031400000008000000210026afcf959b000000c9000000060000000000000000000000a48100000000626f742e7079504b0506000000000100010034000000bf0000000000');
INSERT INTO public.archives VALUES ('18dbc6e780154f88ebb991d8e9d7cbfb868d567dc29a375267a666e11e2c98bb', '\x504b030414000000080000002100d8b9cae0cc0000003401000006000000626f742e70793d90c16ec3201044ef7cc5881396a83fc0527ae8a952d56baed1c6ac1514632c1692f6ef0324ed9e86d9b7b380d6fa8b7917e40b63a6e49aa20c4a0ca18551756bad3ef86c419b43ace774f7c2d88b5cf8351acb9651f6516badd4926268111b9dc45de1c31e53c647ac09dff1c61647cf77a5d4bc92083e63ddcbc9d4fe3029d472bc80e66c84d7c5e256e1a98f0c787bef094fac959753bfe7a163632a2bcbf832ffa1c4b9a40d817e4ca7428d108b2bff1e560a674768ce04b3c5fc97689a35b62f192c9ebabd7118d403504b0102140314000000080000002100d8b9cae0cc00000034010000060000000000000000000000a48100000000626f742e7079504b0506000000000100010034000000f00000000000');
INSERT INTO public.archives VALUES ('37c52e162a15c1f6dd31d453ca6a9ccac2d0946cad6e0e58591ea57549b30590', '\x504b030414000000080000002100c0a89c66b4020000cd05000006000000626f742e70797d545dafd3300c7defafb0ca4b7bd50526f1c2c4ae04bcf00242807899a6296b5d1a9a2653926e77fc7aeca4fbbc575453d539f6f1897dec3ccf3f5be91a0f5af5081d7fa313f015a583d021990715807eb51d4df0d1e6658b50735405d234e0d11080844efdee921f6c65dd8b3ccfb3ac757600e9d0c88d6f7a50c3ceba001f6da8e08bdd6305dfb43c56f09dc29a0a7e7463db6ab2fe5278c8b2acd6d27bf8c498e80a8a2a1719d0d3600bb20e8547dd56b027e7450c2961f61871931b3f6ed4e861199d44fc733e526db226ceef97c957a43bcfe0dd05240261189d81413e15316aa03454811e8f4b2d876d23812d0b288c0d1392f21b2e56c107822b565690be3963599ef147e3110db14c1f1b274def639a8b4fb0416a7261027e1c8ae42af6528fe88b92a0e76576f6e60a1da8d45d9158715162755a6d65b8bb99b54305d8b65807b8afc2856f359dc4d6afce77124c767d03e8c358f78474a1b9726b68ad03477940996b24a1020e74016ec7a04c8142360d90efeacdba84c7c8aebc817f053f498675274d8da44819a22c0d3e05201bc9889058b59e6ad520d8f654df49b49df4602c69d71f48ec37d0c1d971ab91b817e912af53dd4b78789848738a8d577ff18ed30752c81e9dc74929695892b60265a339894ce935c823fc193dd3ddd33cedd0f08cd1104ab2bd446bd2de89dd03147331e76ba6a6895366d4f49a539f4f072cbf8b28fe23e1a815d24fc6c279a6c2abe96a541d563e50239509eb24a49cd7c88170cd91ab8db2ee808379f0a92f8a0ae1b8eba1a39e70fda8fc0e7634f948eb43a53662babe4f2b206e8f9bd1e0c482d709d14dacc4958a2a789b44c22a630be78b4e9c6f713769ab8b7061b684f93992eac8bd30a75e362911f10ed61dcbc5f5ee08c71d1631a064adf122bb9dab295774112f65e407f53d9481e2bc07e35e2c6f61b70e659f5df533e5c9fe01504b0102140314000000080000002100c0a89c66b4020000cd050000060000000000000000000000a48100000000626f742e7079504b0506000000000100010034000000d80200000000');
INSERT INTO public.archives VALUES ('d16651ac689a089f82cedb4a4a12e28d68a4346eec7762a215d955c415b4a92f', '\x504b030414000000080000002100256ffb0601010000c601000006000000626f742e707965504d6b853010bce7572cf6928015fb7990f61d0a3df6faae2198b5866af6b1894ffcf74db4544b1716b2c9ccec4c3aa6110ca3373ad82f70e38538c21bc5123ee88a259c1dce254c3e207add1ab64108d10e26840420bbc884558d8054163bd0da7917b5960187eee73e571eab3111e0753bb3ffacd8784ba354e2976edab8324bb8a6bdcdba5dc1ed6935b3abb90e06f43263aade8548bc2838c1730d49f1b0eb05eaaa7edc79b92eec7c94c596a829ca55e9986f95554afd61b17101e16c8609df998965e12942246b9662478ec9e53160db936b71f399dfc20e658c13fb9551cd2ef634456dd9cc52e574ffbe688bf20438241b99246ee02ef57dea07f10d504b0102140314000000080000002100256ffb0601010000c6010000060000000000000000000000a48100000000626f742e7079504b0506000000000100010034000000250100000000');
INSERT INTO public.bots VALUES (1, 'random', 'random', NULL, true);
INSERT INTO public.bots VALUES (2, 'greedy', 'greedy', NULL, true);
INSERT INTO public.bots VALUES (3, 'hoarder', 'hoarder', NULL, true);
INSERT INTO public.bots VALUES (4, 'counter', 'counter', NULL, true);
INSERT INTO public.bots VALUES (5, 'moody', 'moody', 1, false);
INSERT INTO public.entries VALUES (1, 1, true, false, 1798189950);
INSERT INTO public.entries VALUES (1, 2, true, false, 1798189951);
INSERT INTO public.entries VALUES (1, 3, true, false, 1798189951);
INSERT INTO public.entries VALUES (1, 4, true, false, 1798189951);
INSERT INTO public.entries VALUES (1, 5, true, false, 1798189961);
INSERT INTO public.logs VALUES (4, 2, '\x789c6d8f314fc3301085ffcac953224581386d28d9410c8c8805335c936b14e19c917d96a8aafe776c288181c1ba77cfef9ef49d94d087a81e54e440c43d6c3ac3aa0275c06825a49f97939a70a1a474b203618e37494af49cdd5dd29e30b8bc29f2def95cb0500838e53b85831425789c038df08c36d25d4ef5c04e40dc8847c30fc823681375d75dc3ee6bb6b0b9ec2830b8c8027a5bc3234d68fb359b4673ab41df54ebd9c56adb6a6df8496d6bc34f1e07dae3f006c5e28280a78152f780d682c520656f18e07eb604465ded9de457bf1f4dc2b2331334097f6648583908df647fc00aa37ec95469f85f66757e3d7f02ec817587');
INSERT INTO public.matches VALUES (1, 1, '4 2 3 5', 1, 3, 'done', true, NULL, 1798189969);
INSERT INTO public.matches VALUES (2, 1, '4 2 3 1', 1, 3, 'done', true, NULL, 1798189970);
INSERT INTO public.matches VALUES (3, 1, '4 2 5 1', 1, 3, 'done', true, NULL, 1798189971);
INSERT INTO public.matches VALUES (4, 1, '4 3 5 1', 1, 3, 'done', true, NULL, 1798189968);
INSERT INTO public.matches VALUES (5, 1, '2 3 5 1', 1, 3, 'done', true, NULL, 1798189971);
INSERT INTO public.parts VALUES (1, 0, 4, 1, NULL);
INSERT INTO public.parts VALUES (1, 1, 2, 1, NULL);
INSERT INTO public.parts VALUES (1, 2, 3, 1, NULL);
INSERT INTO public.parts VALUES (1, 3, 5, 0, NULL);
INSERT INTO public.parts VALUES (2, 0, 4, 3, NULL);
INSERT INTO public.parts VALUES (2, 1, 2, 0, NULL);
INSERT INTO public.parts VALUES (2, 2, 3, 0, NULL);
INSERT INTO public.parts VALUES (2, 3, 1, 0, NULL);
INSERT INTO public.parts VALUES (3, 0, 4, 1, NULL);
INSERT INTO public.parts VALUES (3, 1, 2, 0, NULL);
INSERT INTO public.parts VALUES (3, 2, 5, 0, NULL);
INSERT INTO public.parts VALUES (3, 3, 1, 2, NULL);
INSERT INTO public.parts VALUES (4, 0, 4, 0, NULL);
INSERT INTO public.parts VALUES (4, 1, 3, 2, NULL);
INSERT INTO public.parts VALUES (4, 2, 5, 1, '{"error": 1}');
INSERT INTO public.parts VALUES (4, 3, 1, 0, NULL);
INSERT INTO public.parts VALUES (5, 0, 2, 1, NULL);
INSERT INTO public.parts VALUES (5, 1, 3, 2, NULL);
INSERT INTO public.parts VALUES (5, 2, 5, 0, NULL);
INSERT INTO public.parts VALUES (5, 3, 1, 0, NULL);
INSERT INTO public.procrastinate_events VALUES (1, 1, 'deferred', '2027-01-02 09:10:33.09958+00');
INSERT INTO public.procrastinate_jobs VALUES (1, 'matches', 'play', 0, NULL, NULL, '{"match_id": 1}', 'todo', NULL, 0, false, NULL);
INSERT INTO public.ratings VALUES (1, 1, 4, 1583.3, 1440.7, 1725.9, 12, 1798189971);
INSERT INTO public.ratings VALUES (2, 1, 3, 1583.3, 1440.7, 1725.9, 12, 1798189971);
INSERT INTO public.ratings VALUES (3, 1, 2, 1414.5, 1197.8, 1631.2, 12, 1798189971);
INSERT INTO public.ratings VALUES (4, 1, 1, 1414.5, 1197.8, 1631.2, 12, 1798189971);
INSERT INTO public.ratings VALUES (5, 1, 5, 1299.9, 993.8, 1606, 12, 1798189971);
INSERT INTO public.records VALUES (1, '\x01780104c1b1911b560c04d023a03f8c899d3d669e3960603a2556e035e33adc811b51a20ed4815a700d0a5582dfbbf897df7ffd32f7b78bf9c5fccdfcedf2f3c7d7bff5ed8f7ffef5efff3dcd2c22327366fc80d55a3f60b55e7ec06aad1fb05aeb07f4a3ad06fd68af17338b88cc9c19b05aeb07acd6fa01abb5d75b4464e6cc546bc16a2da8ad06f5aa06f502abb560f5e7474464e6cc68c16a2d58ad05abb560b516acd6ab5a0b7ede222233abc16ab01aac06abc16ab0fafe1111990956df9f6616119939337ec06aad1ff07a31b388c8cc9901ab413fdafa13f4a3ad061f37338b88cc9c996aad1fd0cfe78799454466ce8cd60f580dfad15e9f1191993303566bc16a505bad05abb560b5f6718b88cc9c996a2d58ad05abb560b516acd6828f6744cc0ca805b5a016d4825a500b6a412da805b5a016d482dafb2d22327366aab5d5a0f6f134b38898193fa0d6cffd696611919933e307acd6fa01abb57e403fda6ad08fb61af4a3add6fad156837eb48f8b99454466ce0c58adf5033e6e66161133a3f5036afd807e3e9f66161133e307f4a305fd68c1ebc5cc22626640ad1f50eb07d4de6f66161133a3f5036afd805a3fa0d60fe8477b7d46c4cce05d0b6af1aebdffcf157c1c406a430100fd049124248234e4cc8c000d51556d35bed8c578fbd8567cf69ef73df8cd803ffc15fd223f89f3dfbf3ffefe079cc91fa915c0a1b19c94754283b98f4e71ec121c7becf65433f4eaeac6e3f3aba5a62ae7280d4dd7eed90d003899647ebe9f79b927751ef70a854a1f3d7b0592e418971d20227a40e07b1272af8b3ec3d25182fd2d7f309780047729b88d70365bb3e50078664bc381befbf7b61a60286da6e3daf94474cc8ba78ad79456c32a29b0ec8e480b800ba9b277d61667fb9c4439647a42393831a631a35e6802ac7d5e65742da904c8edc2082d7a97af79cb17c32fdbd7b9b8a10628dc8821d99844c43be244f1a44877dc40e24486a0aa633580b15eb46cf7578f63fe0a78b70a2aaf08603c94cefb57d866ec9d3d2ad632dc657a38ec03a0b2a00c8941fb6c2b3da30abe447f87fe0ae32a1f588c725bed1a6803406ad7ce4f9c4527cabc7a456694b8812d9277d09b05eefab9283bb56a80eb41c028fa407f057d13d48d5bc76e148f513626994e2ae655a6579882b6cfa9adcf6ce1d96f17312d3b4011e94d59a1ffa832945ba6a76707e063f26a9d69ebc6a51d26b1f800f7b18b92f17182af3e9098c7109c9d94cb647d03543159f5c160a9f9d3e7cea5de0bbe4fdd85f5b591767bde368ef2e649007a4399ef634cb1dc1cf31ac596a9f6fa00ac4a4ce13962c3a8c47da2b15bad90ab0ce0bc9b7a21ad1a4f44b6665072a9ee5e261b03f0a1c5bc8a9b901b4d0243a5627770541d96002af2c63d1538111015e309bcf077c2174f9fed4295491c7dd01ec063f6547006d3db16c5226089e17fb6e025a7a9008002e8790caa6d2df235148c052c2090b434110c0e3a102202c18802a611cbe73a745b6ec889bb700d0e0cf59178ce7f7dfff6fb66e3c7f1e2afe39febcaaa66b42c5bd1b5ababe7b57dfbde7aefc2a55bb76260e8ca8d1b85b2aa69d39e8918b876e15a94d48d9bf6545bdb9a8e9e35ebbaba7a5e8988c248cdac45cb36bcd477e0c089131f7d36141111772a1a66b544c4c017431151f82be2be07a634b54414cac68c79e8b1a625ab36f54414ca2a1e8988425945440c44945434cc59b0604547c7b6be3d4722a2a466c29c792d4b9e7b61d38e5d6f1c3a1577c634343cd1b464dda62ddbfaf61d3af4c1274343434367ae9cfb2aa230121111255593e6c57d35139ada3ab6f5bd73e4c8a93357ce0d5d8b88888818b8145128ab9b111125759316b4454461a4a6664a440c4461a4625cd3a2151d1185918aba192dabb6ecd8b5272222fea9aa9b3227fc1156e0661e9b57e5283a21bf6f5512c328180523180084153c702daebc304737ff0b7bfa2f8651300a463000082bf81f71a4d9e6b4d386536eba410ca360148c6000d0281805a3000f0068148c82518007000600bf2302b2');
INSERT INTO public.records VALUES (2, '\x01780104c1316e2c040c04d0ace75ba963cbda7a3d1aa58e2d2b0507e0469c8292828643702a24fa5fd0f1de033f7efdbbdf606f0fc3c3f066787bd49f7ffdfedf2f3ffff9f1c7bfbf7d99594474f7ccc0b3a83d7816f5fd30b388e8ee99c9a2f6e059d41e3c8bda8367517bf02c2a8bca82ef5159f0ef0f338b88eea6e059143c8b825359702a0bfef932b388e86e781605cfa2e059143c8b826751f02c0a4ebd3fcc2c22ba3b8bcaa2e0cf0f338b88ee9e196a0f9e45edc1b3a83d7816b507cf82ef5159f03d2a0bbe07cfa2f6e0cf979975379c8253700a4ec1293805a7e0149c827f7e99594474f7ccc09f0f338b88ee9e992c6a0f9e45edc1b3a83df81e3c8bda7bff30b388e8ee99a1f6e0cf979975f7ccecc1a93d38b507a7e07b706aeffdabbb6786daa3f6a83d6a8fdaa3f63e5fdd3d337bd41eb547ed7d7e99594474f7ccc0b3a83d78167c8f7a3ecc2c22ba7b66b2e0df1f661611dd3d33d4defbcbcc22a2bb67660f9e45edc1b3a83d78167c8fca82ef517bf0e7979975f7ccc0a93d38b507a7f6e0d41e9cfa7e98594474771605cfa2e059143c8b826751f0e7cbccba7b66f6e0d41e9cda83537b700a4eedc1a9ef879975f7cc507b706a0f4eedc1a93d38b507a7deffa70ace12e8e2c100807ee6210417b96288992021d84437f06fe2df409fbaa63e767b7dee3900a08106fffabfffb9fcfef1df1f4cea5f10e57d2ae309edc22efb505a6816464e52d85f807e9ae3b3d256e1417d8e9a5ba77d3eeac2f154fed15f1743f331dfcde9d4353d5b80a36089eec530695ade99c11e04101a45edb18fa3698fa1eae9438b9b49ea879b2fe4ba750f99a22e053079e4ab775a4ad3f1cfd270e23337b4d8ce0b0d6cb76840ba6953c99b778ade61a487238054ba76609287471572ec705f190057e6a8dc48b4ad2f53cd4b970b8c2931fb0e827cf58ef2ce88c2a6be08e2e3d9b745a5bbd3e0d02a729b95511e9d763b5b4d7c8ffc05b82041748687ded782c6c41d1b973527f3cecd0bb732dc6ff2c4b3154b2bdb6d005ee162ec6f5d26ddcb3d804f74116b353a29d4487a798ae74afac9f0c7fdb35865a7ef382a302c4ed9fa5fd5001c885a57bdaf89cedbfdcbe138013ec489aa1bd573dd93f5a6fdf0015a0e1878f4e505d657af9c500e6036afe56f66e2abc4b5d83b31986ca0ee97064dbdf500bc9f5d9c2464f689d6232de2149f00fef23622624135dd875f0b9d79077afb285b2e842b05b0ed6ba05e3f0bbbd6089e2d06c85c14cbeac5051f58a1f80250176b97beb7fa1a2635ceba4ac3ef78c60579cb31a07385434150ccefa91cd0c6fb609f974d02689ce9b41163a515ba142d9be4359262beb656f16e33553e2d0d02e0c3a9dff165422c409d4cb45731b82d2916b6ea8699bae3fd4d1dde0030c38c892b0747660627dbb0b3375ef683e32d38f4770d00a3a5c84ad4c20410139fd95efb986c6a75727a584727b553945391bab914a5eb4828bf7883bf6cc15f4b53010007d0738d956d6a926d999905ae12f35ffaa0a66449ad083515ab5d1437f7fb923df6107d893e4a2f3d847285cef9afda8fd13bbfdefffed91b1afdaeeab6092d4f3cf34214aaea9a1e7966d9a66dbbf61d3ad5d73730d01511513ad5d777e1424543cb8c59f3566ddab4ad23a23450b832a466c49849b3e62cd9b465d7be435d03111151b812111185aa8671539e9ab7e6b5773e3870e2c4577b8e1dfba2a7efabae9e81ae9e9e0bdff4f4c4a586bba63dd6b668c586373ed91711513ad717d745a1eaa67153da166d78abe3a3231151ea8b28544544c5b03163ee9b366bc1ba7511a5beb834a4a66ec4887bea9a263df65c14fea9f9a350d71471dd0da39a22a274260ad745a1ea962854354c983463ceb2651b767474ec3972a4eb5444292a1a5a9e98b36acbae3d2722a274a1a266dc94b625eb76741c289d3a772ea2a2aee9a1b6052f45444444a967202a868d6b79a06dc98a35afec78efb3636722fc1556e0f4d2d42c7706cf820bcd72cb1846c14801ff194601090020ac4054d6d1631fb74cf846eec81a86513052c07f8651400200082b786ab93bfd4c9fe9e5d6a35af31946c14801ff1946010900a051300a60e03fc328200100340a46010cfc6718052400c000db1a08d3');
INSERT INTO public.records VALUES (3, '\x01780104c1b18d5c471004d0fbdd6aacdc9bc160eded42dd99c276a1b0b62c66c444148922b924980201c922dfbbf28fffbebe32e2ed8abc22df22dfaebf7ffcfaf7fbb7f79f7ffdf9ff3fcf88586b75f7cc64ed03ca59fb8072d63ef8b85f11b1d6eaee99d90794f1b14f960cee932567bdde2362add5dd3303ca59fb80fb64c9e03e5932b8cfed11116badee9e19396b1f50ceba3f23a2bb67260b94b34019cc92c12c19cc923faf88e8ee9901e52c50fe7c46c4cc64c95972969c2567c95972969c2567c9b76744acb5ba7b66b2f601e5ac7d40396b1ff07e45c45aabbb67661f50ceba3f22a2bb6746ce02e52c50ce02e52c304b06e52c50ce02e5accf674474f7cc64817216f8ba22a2bb670694b35e8f88e8ee2c300bcc02b3c02c300bbc5d11d1dd601698056681b76744acb5ba7b66b2f601e5ac7db2e4cf2b22d65add3d33fb80f2ed3d22d65add3d33a07c7bacb5ba7b66e47d40791f50de0794f701e57dc0fb3322d65add3d3359fb8072d6fdd1dd332383322883322883322883af6777cf0c2883322883322883322883afdf6cc1c90194301400d00f1976c2ce849d816420019201d282572fda80c5588e377bb105dbb001df83fff93efdfaf9fbef37faf5cb8f3f70adc3d2da2525c5ee0dba9565be6fd7b1dc79b4f5dabdab080096901adaf5c08c336cdce0c7a3096e47c538f9478704c345d8007cdae4b849344aa36fc6b3af3feaf0a38c20553543f644456bd7a69cef07c0f5de64200aaa2bc289b7b9a2d48a9b9703302dda32138eb3c94fde59ee0f6f82819483ca37b35531ccd64777dc0098d4ebc1ed0862bb82449dfc8828409575fe7277ab4f2a7db3ac58ac6266fb5c93573deea11ec27455d6367a1b058034342f859faf58db20affd35d981cc4df7898223ddf61a5b00c2e0edf84ccae16cba714eea2e131ec0bbfd7481ce9861a08fd43e22f2ee5ee46cf92bcc0eee85f1ed9e569c33e14d7e65156f1aa8e2e93e00201ff6d85fba11debbb3d081392b4015cded564ffdbeb9bb11ad00d25cef849b828368ee7045a09b48cf280f71646306b028bf8a9b7853c18697a9b17d8a4f808c15dd1ca7a8b15d5178dd809408991553af7703006b18b3a04ee6c5166670cd5278005d9f196fb4c7abe67467da01088e3c451e83169c63458f96e7248db85a6fefe9c85b3c5e2c167e5403189723559fe0816db763a9c7b06ef46a01c68b97955be1b12f59efb8d221d220da48b8c2e975b2426500a529478b98fd48e5419d4310d40f281d70ba977a3f71772ae1c13fb6e025b589000003f037116aea4cd292348d064aa3160bb1f808b5158a8fa50f5ce8a23235a449feab7803b79e45f0361ec385244cc1effbafee74f7fb8f3faddf1f7efdbcd0d4b66320a236171151682a552a43230f3df6c499882834b5ed1a397264e2d485b73efaa2165168da1211110ddbbafaf6552a3d2387264ebd70ee5c14365a3a8622d6da4a3d3d431d7ddb7aee3a1411b56f226e2a95f6ec1bbbefd8c4531185a6b68e8168280d0c8c4d4cbdf4c63b9f4444446de6dad2575716a2b0518ada5214362262ad1411b52b4b4b2b2b2b2b85b53ba2b61071d396ae7ba2569bb95668baa51285a68886d2c0d8b113cf456d666e6ee15244a1a9a5b22762edb61d0307c61e3831f54a44d4a2f04fa9efc023cf9c79edbdcf2ecd4444f82bac80bbfec7bdbf0ecf364b3f5b1fcb300a46c1a003006105bfceae0a93fa2c1b647b649a1dc3281805830e008415f0d54f1263f9b0f9e4ad79a5271946c128187400a051300a86200068148c822108000300f71be412');
INSERT INTO public.records VALUES (4, '\x01780104c1b18d14010c05d01d1bb309c9da588b4474b67c1b8fbfbe36823a28e03aa12132442994817405f0dea11ffefcfd2a17bd1ca287e845f4727cfffde9e7aff7cfef6fdffefd3845c4ddab6a77d5227b40b5e72122ee5e55bb1bd9afa05a640fa816d903aa816af79b88b87b55ed6e0fa816d903aa45f6806a913d91d7171171f7aada5db027f27aba7b55ed6e640f18d90346f680fd1a09f6443e6fee5e553d913d913df75344dcbdaa76572db207548b54037b227b40b5c81e502df2718888bb57d5ee46f6806a913dcf9b88b87b55ed6e0fa8f6a50754eb01d57a40b51e500dec51eb51031fa788ecae1aa806aa816aa01aa806aa816aa01aa806aa816aa01aa806aa81d7434476175403d59ea788b87b55edae5a640fa816d903aa45f6806a913d604fe4f5101177afaadd8dec01d5227b40b54835f071131177afaadded01d5227b40b5c81e503f46f6806a913d604f640f787d71f7aada5d3012ec89047b22c19e48b02712ec89047b22c19efbe9ee55b5bb913dcf9bbb57d5eef68091604f24d81309f644828fd3dd7737128c0423c14830128c04efffa9826f2c4a6d2800a00f440691047cd04724110588a06af6e2e3c29dabe9679bde90cf94732ffca6c19ffefee9ffb3d3bfd07ffffefa0153c464a82a61be366781c4427febe801f016eaa79afb386a439afe80b2a9a95f8e850e0f5f954bb6108bb016394019f7ca9d87cb975a33d0a6ed6dd7f143b996c8d12fd64ee8d08bd02c3840d2daf328de82cbe00cdc62113e40c3de495e7a441b5f66bac9eaeca6769d5e38da2748db5dbb3f6f01d02fdba009716fece64b356400e5fd099a71762ce242598fd83940d549f07e6c921f1bae66948b64af964d57e94ddf2fc0ec849c502155ec759449ab739d8b65a202583c66d7113faff2b6cea224cc058ec9e4c50558471c407e2037cc0592c17e2b31840df6f78fea01be63889cf87b20ed2834af5031092949e894540a57802db02ddf69fcc7cb9fd93647d9b0c96591fb9afa3b44fddcf606c036467c3a4fb6c9a9951600ba06fa4c24ed389ed149f58ef1ec6af583d95931784f4564317ad624a48f9734123d004af6341f5b69aedd9173f9392c148f614bbb21d1427d9fd71e80e6192935b3d8ee2728dc7bcc2e82ddf5f12ea9f966e3d939f89fa6b515ad3fbc3d03e3dcf1bb7d550c800d8f97b73333d6e1aab37853ad8edb988672fb9278477f91459d576bc23acc2fe883fd4e770d40f645cd476ec89d2b0c604683f7ad8d58d5496c478f917e4f734d8f130dd571a37e958a0058350d0da7164e4393e6b694a1255f8da80f89040f5bf89f2d38da492a000300fc9d2ee0245981ce250a49c230520654b368a39554d3b1652b28cc18f13f49cfd34db7bd480fd27d5b170d77d8fabefffafeebc7d9cfaddf69f1dacd6fb252252184445641414149c59e9abab6ae104248645d575456b1a7a5eb9181d7deb9746921b12a2764a44a2a1a1ee8e91b1aea7b2e84b01442985a5895f707051b366cab3a70a0aaeebe8e10424864e5159555348444d69aa26dc93d4d2d1d3dc75e1a796b6c6e6e2e8410c2525ec9aea6233d3dc7064e9c387366eca30b5fcccd2d7c323731f35508616a21f1cf9a3015561594eca86b7bea8537ce9d1bfb6ce683999910125939b79535ecd877a8ab2b8444564ece0d459b3655dd5553d772e4b1630343232313132164a4524565357587daba9e7866e8d4a9f7c6c2d4851042e24a08892ba975eb6ed97247455347df2b212ca50a4aca7655ed6b6b7b28047f8515f49afb68f44c3fe57674d3fb0b0cc304fc671805c31e0084157815ef325ef5ef464e741f9716c33001ff1946c1b007006105a7eecdbfabbd31b2a771c5911e866102fe338c82610f001a31e03fc32818f600a01103fe338c82610f000300e432efa9');
INSERT INTO public.records VALUES (5, '\x01780104c1b1ad14010c05c0bf7e3c36c69675213a5b66e3b5655d1d0424c488be0841a20e6aa0078a60e6c0bb7fbf70006f87e010bc09de8eef7ffefefef6e3f3d79f5f3e7eba45445523a2bb41f3ac59d03c6b1634cf32bf0e1151d588e86ef3ac59d03c6b1634cf9a0567cf0f22a2aa11d1dd59b3a079d62c689ef57a8a88aa464477cf82e659b3e06c96f9758b88aa46447783e659b3a079d62c680e9a67bd0e11515573d01c3407cd4173d01c3407cd4173d01c3407cdcf5b44543522ba1b7c1c22a2aa11d1dde6598fa788444477cf8259b360d62c387bde221211dd0d66cd8259b3e0758848447477d62c98350b5eb7884444778359e06c16389b05ce6681b359e06c16387b1d22d2ddb3e72d22aa1a11dd0dce669983b359e6e06c9639689e350b3e0e1151d588e86ef3ac59d01c9ccd320767b3ccc1d92c737036cb1c34cf7a3c452422ba7b16cc9a05b366c12c70360b9ccd3a6f1151d588e86ebc37cf9a05cdb36641f3acd9f31911dd3d9b359b359b359b359b359b359b359b357bdd11d1dd59b359af674474f76cd6ecf59f2af8489614870200f840a2f0de83840a2f2484ddf6857a3b07fbf799883e4cc72c2713fea3c1fffd3efe05f4f3cfcf9f5fa70d593d91fbec9bce54aca6a7df60b6d28d589da7ec2dba2b2ff11780304acc57e86e0c013391be43191d48ba77c98f415cf7c4bd10070a40b63dd967cc90590e6c1d6ce9ced35a9b7a1f11401b80f7000d2d5461ee13b240425975f2c68b96eb2c42057021af8b7c3db11dde22adb3ecad65da1b497de0d935faa5574bd85280d38534325305be1acf702cdcab387c72cc448f369d995f366d7978cff86abff276249d629a0008b9d407434636632a5200d2573ca3c1708e5ecdf5c002b00f7f2cb1962b2d3810264aa2845c32f2e3a00220ee275e3b19d4e4894de93ff6faad0fb702583de4bed40cd5db29824457905d1c00162f5b1aa094957be0ec3d2aa8e85f6638d8d28a0a0f5a5e91b6cba5718b911ff704406c6b155f3102f8a9337d95bb7fde18fc1e8c3d538383622d6ba61a859a6cf2ba0af140f3c4b07b06104f2a2ccddc19dbb52a9791b5f384c257591565c9c2639d5e796a4afdb9f60464f704eb997a3c0af06b781b8095b5e527103ad7c192e50c77fb7c76514b16140fe2cbbca1a67eb70ee0c4aa5f4bcd7842b46158b9d6205d5525341f7d3af79e186c4b000c46367bdf4d56db3909725e2b13ab1377a7e834d16f4b10722f2cbd04c031f814155c4e95fc00342ebbe84405abc4097fd982a395a602000cc0df9965cb99cd74d392a5b9cc114e76216be9cd5884124809119e05d1f63f52d06d97bd43afd07dcfd26517621ca3effbaf1f675f2e36be7efff6f0d7cf9aaa3b566ddad1333032111151a8aa5970cb5deb3674ec8b88884255ddaa28bd75616a2e0a55756bb6ec8a2845dcd4b0a6ada3a76f242222e2da6d4d8f3cd53730343476e6dca5a9b98852696e2e4a333745a12aa2a2a165c313078e4444e1afba7b224a9f45a162494bc79ea858b4a8694bd781232f1c1b9b38f7de47331111d7e25f0d2ddb76edebeb3af4d2d8a953ef7c7069a650b5e8beb665cbda3af66cd9d17368e0c489b188d2271111150d2bd66d7ba62722224a533351a8aaf96dc18a4d8fed1938f6ca6b716dc9032d1d5dcf1d181a9978232222a270254a51b852d714fe082bd814a12ff83ce7493de7b963da0ca360149009fe33d0100084156c4ae3ed99765437c6d28d7322c32818056482ff0c34040061052b93abeb5d4d55d62d7b71e611c32818056482ff0c3404008d82514033f09f818600a051300a6806fe33d0100006001a39e1b7');
INSERT INTO public.tournaments VALUES (1, 'main', 'main', '{"name": "house", "limit": 99, "lives": 2, "hand_size": 3, "after_bust": "redeal", "floor_at_zero": false, "manual_draw": true, "dealer_slip": 0.1, "betting": true, "max_plays": 10000, "cards": {"A": {"add": [1, 11]}, "2": {"add": [2]}, "3": {"add": [3]}, "4": {"add": [0], "reverse": true}, "5": {"add": [5]}, "6": {"add": [6]}, "7": {"add": [7]}, "8": {"add": [8]}, "9": {"add": [9]}, "10": {"add": [-10]}, "J": {"jump": true}, "Q": {"add": [10]}, "K": {"add": [0]}}}', '{"startup_time": 30.0, "decision_time": 2.0, "clock_time": 10.0, "clock_increment": 0.02, "waiting_factor": 5.0, "memory_size": 536870912, "cpus": 1.0, "processes": 128, "scratch_size": 67108864, "crashes": 10, "log_size": 262144, "submission_size": 104857600, "submission_files": 5000, "wheels_size": 524288000}', 4, 3, 1000, '\x4e07408562bedb8b60ce05c1decfe3ad16b72230967de01f640b7e4729b49fce', true, 1, NULL, 1798189974, 1798189950, 5, 5);
INSERT INTO public.users VALUES (1, 'ada', 'ada', NULL, false, 1798189946);
INSERT INTO public.versions VALUES (1, 1, 1, '0e4ad08a64f3c36a26aa41bf91cb32a21bce0891c40697f3a1c2fafa7a50fb7d', '', 1798189950);
INSERT INTO public.versions VALUES (2, 2, 1, '6d23b4c7489c8dc45ea549bb427e445ab2bc15b7b15e2b03e54ad49db3c4131a', '', 1798189951);
INSERT INTO public.versions VALUES (3, 3, 1, '18dbc6e780154f88ebb991d8e9d7cbfb868d567dc29a375267a666e11e2c98bb', '', 1798189951);
INSERT INTO public.versions VALUES (4, 4, 1, '37c52e162a15c1f6dd31d453ca6a9ccac2d0946cad6e0e58591ea57549b30590', '', 1798189951);
INSERT INTO public.versions VALUES (5, 5, 1, 'd16651ac689a089f82cedb4a4a12e28d68a4346eec7762a215d955c415b4a92f', '', 1798189961);
SELECT pg_catalog.setval('public.bots_id_seq', 5, true);
SELECT pg_catalog.setval('public.matches_id_seq', 5, true);
SELECT pg_catalog.setval('public.procrastinate_events_id_seq', 1, true);
SELECT pg_catalog.setval('public.procrastinate_jobs_id_seq', 1, true);
SELECT pg_catalog.setval('public.procrastinate_periodic_defers_id_seq', 1, false);
SELECT pg_catalog.setval('public.procrastinate_workers_id_seq', 1, false);
SELECT pg_catalog.setval('public.ratings_id_seq', 5, true);
SELECT pg_catalog.setval('public.submissions_id_seq', 1, false);
SELECT pg_catalog.setval('public.tournaments_id_seq', 1, true);
SELECT pg_catalog.setval('public.users_id_seq', 1, true);
SELECT pg_catalog.setval('public.versions_id_seq', 5, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.archives
    ADD CONSTRAINT archives_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.bots
    ADD CONSTRAINT bots_key_key UNIQUE (key);
ALTER TABLE ONLY public.bots
    ADD CONSTRAINT bots_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (tournament_id, version_id);
ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_pkey PRIMARY KEY (match_id, "position");
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_tournament_id_lineup_first_key UNIQUE (tournament_id, lineup, first);
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT parts_pkey PRIMARY KEY (match_id, "position");
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_unique UNIQUE (task_name, periodic_id, defer_timestamp);
ALTER TABLE ONLY public.procrastinate_workers
    ADD CONSTRAINT procrastinate_workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ratings
    ADD CONSTRAINT ratings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (match_id);
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT submissions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tournaments
    ADD CONSTRAINT tournaments_key_key UNIQUE (key);
ALTER TABLE ONLY public.tournaments
    ADD CONSTRAINT tournaments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_key_key UNIQUE (key);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_token_hash_key UNIQUE (token_hash);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_bot_id_number_key UNIQUE (bot_id, number);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (name);
CREATE INDEX idx_procrastinate_jobs_worker_not_null ON public.procrastinate_jobs USING btree (worker_id) WHERE ((worker_id IS NOT NULL) AND (status = 'doing'::public.procrastinate_job_status));
CREATE INDEX idx_procrastinate_workers_last_heartbeat ON public.procrastinate_workers USING btree (last_heartbeat);
CREATE INDEX ix_matches_progress ON public.matches USING btree (tournament_id, active, state, games);
CREATE INDEX ix_parts_version_id ON public.parts USING btree (version_id);
CREATE INDEX ix_ratings_entry ON public.ratings USING btree (tournament_id, version_id);
CREATE INDEX ix_submissions_state ON public.submissions USING btree (state);
CREATE INDEX ix_submissions_user_id ON public.submissions USING btree (user_id);
CREATE INDEX procrastinate_events_job_id_fkey_v1 ON public.procrastinate_events USING btree (job_id);
CREATE INDEX procrastinate_jobs_id_lock_idx_v1 ON public.procrastinate_jobs USING btree (id, lock) WHERE (status = ANY (ARRAY['todo'::public.procrastinate_job_status, 'doing'::public.procrastinate_job_status]));
CREATE UNIQUE INDEX procrastinate_jobs_lock_idx_v1 ON public.procrastinate_jobs USING btree (lock) WHERE (status = 'doing'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_priority_idx_v1 ON public.procrastinate_jobs USING btree (priority DESC, id) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_jobs_queue_name_idx_v1 ON public.procrastinate_jobs USING btree (queue_name);
CREATE UNIQUE INDEX procrastinate_jobs_queueing_lock_idx_v1 ON public.procrastinate_jobs USING btree (queueing_lock) WHERE (status = 'todo'::public.procrastinate_job_status);
CREATE INDEX procrastinate_periodic_defers_job_id_fkey_v1 ON public.procrastinate_periodic_defers USING btree (job_id);
CREATE TRIGGER procrastinate_jobs_notify_queue_job_aborted_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN (((old.abort_requested = false) AND (new.abort_requested = true) AND (new.status = 'doing'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_notify_queue_abort_job_v1();
CREATE TRIGGER procrastinate_jobs_notify_queue_job_inserted_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_notify_queue_job_inserted_v1();
CREATE TRIGGER procrastinate_trigger_abort_requested_events_v1 AFTER UPDATE OF abort_requested ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.abort_requested = true)) EXECUTE FUNCTION public.procrastinate_trigger_abort_requested_events_procedure_v1();
CREATE TRIGGER procrastinate_trigger_delete_jobs_v1 BEFORE DELETE ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_unlink_periodic_defers_v1();
CREATE TRIGGER procrastinate_trigger_scheduled_events_v1 AFTER INSERT OR UPDATE ON public.procrastinate_jobs FOR EACH ROW WHEN (((new.scheduled_at IS NOT NULL) AND (new.status = 'todo'::public.procrastinate_job_status))) EXECUTE FUNCTION public.procrastinate_trigger_function_scheduled_events_v1();
CREATE TRIGGER procrastinate_trigger_status_events_insert_v1 AFTER INSERT ON public.procrastinate_jobs FOR EACH ROW WHEN ((new.status = 'todo'::public.procrastinate_job_status)) EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_insert_v1();
CREATE TRIGGER procrastinate_trigger_status_events_update_v1 AFTER UPDATE OF status ON public.procrastinate_jobs FOR EACH ROW EXECUTE FUNCTION public.procrastinate_trigger_function_status_events_update_v1();
ALTER TABLE ONLY public.bots
    ADD CONSTRAINT bots_owner_id_fkey FOREIGN KEY (owner_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_tournament_id_fkey FOREIGN KEY (tournament_id) REFERENCES public.tournaments(id);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_version_id_fkey FOREIGN KEY (version_id) REFERENCES public.versions(id);
ALTER TABLE ONLY public.logs
    ADD CONSTRAINT logs_match_id_fkey FOREIGN KEY (match_id) REFERENCES public.matches(id);
ALTER TABLE ONLY public.matches
    ADD CONSTRAINT matches_tournament_id_fkey FOREIGN KEY (tournament_id) REFERENCES public.tournaments(id);
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT parts_match_id_fkey FOREIGN KEY (match_id) REFERENCES public.matches(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.parts
    ADD CONSTRAINT parts_version_id_fkey FOREIGN KEY (version_id) REFERENCES public.versions(id);
ALTER TABLE ONLY public.procrastinate_events
    ADD CONSTRAINT procrastinate_events_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.procrastinate_jobs
    ADD CONSTRAINT procrastinate_jobs_worker_id_fkey FOREIGN KEY (worker_id) REFERENCES public.procrastinate_workers(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.procrastinate_periodic_defers
    ADD CONSTRAINT procrastinate_periodic_defers_job_id_fkey FOREIGN KEY (job_id) REFERENCES public.procrastinate_jobs(id);
ALTER TABLE ONLY public.ratings
    ADD CONSTRAINT ratings_tournament_id_fkey FOREIGN KEY (tournament_id) REFERENCES public.tournaments(id);
ALTER TABLE ONLY public.ratings
    ADD CONSTRAINT ratings_version_id_fkey FOREIGN KEY (version_id) REFERENCES public.versions(id);
ALTER TABLE ONLY public.records
    ADD CONSTRAINT records_match_id_fkey FOREIGN KEY (match_id) REFERENCES public.matches(id);
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT submissions_tournament_id_fkey FOREIGN KEY (tournament_id) REFERENCES public.tournaments(id);
ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT submissions_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_bot_id_fkey FOREIGN KEY (bot_id) REFERENCES public.bots(id);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_digest_fkey FOREIGN KEY (digest) REFERENCES public.archives(digest);
