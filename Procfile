web: gunicorn 'app.factory:create_demo()' --bind ${HOST:-0.0.0.0}:$PORT --threads 8 --timeout 120
