% Helpers for Octave and MATLAB. Each paragraph is one definition.

function x = ee_numbers(x, name, may_be_complex)
  if ~(isnumeric(x) || islogical(x))
    error('eefsym:input', '%s must hold numbers', name);
  elseif ~may_be_complex && ~isreal(x)
    error('eefsym:input', '%s is complex, and this kernel was generated for real data', name);
  end
  x = full(double(x));
end

function x = ee_column(x)
  if isvector(x)
    x = x(:);
  end
end

function ee_expect(x, name, shape, rows, cols)
  if ~isequal(size(x), [rows, cols]) || isempty(x)
    error('eefsym:input', '%s has size %s, but must be %s, here %d by %d', ...
          name, mat2str(size(x)), shape, rows, cols);
  end
end

function ee_refuse(failure, message)
  if any(failure(:))
    error('eefsym:input', '%s', message);
  end
end

function y = ee_sum_squares(a)
  y = real(a(:)' * a(:));
end

function y = ee_inner(a, b)
  y = a(:)' * b(:);
end

function y = ee_corner(a)
  y = real(a(1));
end

function y = ee_log_diagonal(a)
  y = sum(log(abs(diag(a))));
end

function y = ee_asymmetry(a)
  y = max(max(abs(a - a'))) / max(abs(a(:)));
end

function y = ee_block(a, top, bottom, left, right)
  y = a(top + 1:bottom, left + 1:right);
end

function lower = ee_cholesky(a)
  % L with L L' = a; or I with -1 in its corner if a is singular, and -2 if it is indefinite.
  if ~all(isfinite(a(:)))
    lower = NaN(size(a));
    return
  end
  a = a / 2 + a' / 2;
  slack = 4 * size(a, 1) * eps * abs(diag(a));
  [lower, failed] = chol(a, 'lower');
  if failed || any(real(diag(lower)) .^ 2 <= slack)
    [~, failed] = chol(a + diag(16 * slack + 1e-300));
    lower = eye(size(a));
    lower(1) = -1 - (failed > 0);
  end
end

function x = ee_solve_lower(lower, b)
  % With a unit diagonal, a matrix that is only badly scaled raises no warning.
  scales = diag(lower);
  x = NaN(size(b));
  if all(isfinite(lower(:)))
    x = (lower ./ scales) \ (b ./ scales);
  end
end

function x = ee_solve_upper(lower, b)
  scales = diag(lower);
  x = NaN(size(b));
  if all(isfinite(lower(:)))
    x = ((lower ./ scales)' \ b) ./ conj(scales);
  end
end

function factors = ee_qr(a)
  [q, r] = qr(a, 0);
  factors = {q, r'};
end

function y = ee_is_deficient(lower, rows)
  % Whether some column of Q R is, to rounding, a combination of those before it.
  slack = 16 * eps * sqrt(rows * size(lower, 1));
  y = any(abs(diag(lower)) <= slack * max(abs(lower), [], 2));
end

function factors = ee_lu(a)
  [lower, upper, swaps] = lu(a);
  factors = {lower, upper, swaps};
end

function x = ee_lu_solve(factors, b)
  x = ee_solve_upper(factors{2}', ee_solve_lower(factors{1}, factors{3} * b));
end

function y = ee_lu_sign(factors)
  y = det(factors{3}) * prod(sign(diag(factors{2})));
end

function y = ee_lu_log(factors)
  y = ee_log_diagonal(factors{2});
end

function total = ee_divergence(a, b, more, less)
  % tr(B^-1 A) - n - log det(B^-1 A), from the Cholesky factors; A - B is more - less.
  % With M M' = b^-1 A b'^-1, it is the sum of the squares below M's diagonal, and of
  % d - log(1 + d) for d = M(i, i)^2 - 1. Where it is small, M is found again from A - B.
  n = size(a, 1);
  m = ee_solve_lower(b, a);
  pivots = abs(diag(m));
  total = ee_sum_squares(tril(m, -1)) + sum((pivots - 1) .* (pivots + 1) - 2 * log(pivots));
  if total < min(1e-3 * n, 0.25) && real(a(1)) > 0 && real(b(1)) > 0
    excess = ee_solve_lower(b, ee_solve_lower(b, more - less)');
    excess = (excess + excess') / 2;
    below = sum(abs(tril(chol(excess + eye(n), 'lower'), -1)) .^ 2, 2);
    d = real(diag(excess)) - below;
    series = d .* d .* polyval((-1) .^ (10:-1:2) ./ (10:-1:2), d);
    total = sum(below + ee_select(abs(d) < 0.02, series, d - log1p(d)));
  end
end
