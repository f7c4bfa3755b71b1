web: gunicorn 'app.factory:create_demo()' --bind ${HOST:-0.0.0.0}:$PORT --workers 1 --threads 64 --timeout 300 --env MALLOC_ARENA_MAX=2
