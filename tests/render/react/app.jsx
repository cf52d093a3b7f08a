// A tool shop behind a token login. Every field is controlled, so it takes only what React's events report.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { HashRouter, Link, Route, Routes, useParams } from "react-router";

const DEBOUNCE_MS = 200;

async function api(path, options) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}` };
  return (await fetch(`/api/${path}`, { headers, ...options })).json();
}

function useField(initial) {
  const [value, setValue] = useState(initial);
  return { value, onChange: event => setValue(event.target.value) };
}

function useDebounced(value) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function Login({ onToken }) {
  const user = useField("");
  const password = useField("");

  async function submit(event) {
    event.preventDefault();
    const body = JSON.stringify({ user: user.value, password: password.value });
    onToken((await api("login", { method: "POST", body })).token);
  }

  return (
    <form onSubmit={submit}>
      <h1>Log in</h1>
      <input id="user" {...user} />
      <input id="password" type="password" {...password} />
      <button disabled={!user.value || !password.value}>Log in</button>
    </form>
  );
}

function Catalogue() {
  const search = useField("");
  const size = useField("S");
  const query = new URLSearchParams({ search: useDebounced(search.value), size: size.value }).toString();
  return (
    <main>
      <input id="search" {...search} />
      <select id="size" {...size}>
        <option value="S">Small</option>
        <option value="L">Large</option>
      </select>
      <Results key={query} query={query} />
    </main>
  );
}

function Results({ query }) {
  const [page, setPage] = useState(0);
  const [loaded, setLoaded] = useState({ page: -1, tools: [], more: false });
  useEffect(() => {
    api(`tools?${query}&page=${page}`).then(({ tools, more }) =>
      setLoaded(before => ({ page, tools: [...before.tools, ...tools], more })),
    );
  }, [query, page]);
  return (
    <>
      <ul>
        {loaded.tools.map(tool => (
          <li key={tool.id} className="tool">
            <Link to={`/tools/${tool.id}`}>{tool.name}</Link>
          </li>
        ))}
      </ul>
      {loaded.page < page ? (
        <p>Loading…</p>
      ) : (
        loaded.more && <button onClick={() => setPage(page + 1)}>Load more</button>
      )}
    </>
  );
}

function Tool() {
  const { id } = useParams();
  const [tool, setTool] = useState(null);
  useEffect(() => {
    api(`tools/${id}`).then(setTool);
  }, [id]);
  return tool ? <h1>{tool.name}</h1> : <p>Loading…</p>;
}

function App() {
  const [token, setToken] = useState(localStorage.getItem("token"));

  function keep(token) {
    if (token) localStorage.setItem("token", token);
    setToken(token);
  }

  if (!token) return <Login onToken={keep} />;
  return (
    <HashRouter>
      <Routes>
        <Route path="/" element={<Catalogue />} />
        <Route path="/tools/:id" element={<Tool />} />
      </Routes>
    </HashRouter>
  );
}

createRoot(document.querySelector("#root")).render(<App />);
