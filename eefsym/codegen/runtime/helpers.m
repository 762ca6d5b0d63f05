% Helpers for Octave and MATLAB. Each paragraph is one definition. Scalar helpers work on arrays.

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

function result = ee_elementwise(first, second, varargin)
  % first(...) for each element, and second(...), if there is one, where that gives NaN.
  whole = true;
  for i = 1:numel(varargin)
    whole = whole | true(size(varargin{i}));
  end
  result = first(varargin{:}) .* whole;
  unsure = isnan(result);
  if ~isempty(second) && any(unsure(:))
    for i = 1:numel(varargin)
      spread = varargin{i} .* whole;
      varargin{i} = spread(unsure);
    end
    result(unsure) = second(varargin{:});
  end
end

function result = ee_select(condition, yes, no)
  whole = true(size(condition + yes + no));
  condition = condition & whole;
  yes = yes .* whole;
  result = no .* whole;
  result(condition) = yes(condition);
end

function y = ee_real_valued(y)
  % NaN in place of the complex value that a function has outside its real domain.
  if ~isreal(y)
    y(imag(y) ~= 0) = NaN;
    y = real(y);
  end
end

function y = ee_within(f, is_inside, varargin)
  % f(...) where its arguments are inside its domain, and NaN where it would raise an error.
  for i = 1:numel(varargin)
    varargin{i} = ee_select(is_inside, varargin{i}, 0.5);
  end
  y = ee_select(is_inside, f(varargin{:}), NaN);
end

function y = ee_upper_gamma(a, x)
  y = ee_within(@(a, x) gammainc(x, a, 'upper'), a > 0 & x >= 0, a, x);
end

function y = ee_lower_gamma(a, x)
  y = ee_within(@(a, x) gammainc(x, a), a > 0 & x >= 0, a, x);
end

function y = ee_lower_beta(a, b, x)
  y = ee_within(@(a, b, x) betainc(x, a, b), a > 0 & b > 0 & x >= 0 & x <= 1, a, b, x);
end

function y = ee_loggamma(x)
  y = ee_within(@gammaln, x >= 0, x);
end

function y = ee_max(a, b)
  y = ee_select(a > b | isnan(a), a, b);
end

function y = ee_min(a, b)
  y = ee_select(a < b | isnan(a), a, b);
end

function y = ee_is_extreme(x, limit)
  y = (abs(x) > limit & abs(x) < Inf) | (abs(x) < 1 / limit & x ~= 0);
end

function parts = ee_align(a, b, is_below)
  % {ma, mb, k} with a/b = 2^k ma/mb, where ma/mb lies between 1/2 and 2, towards a/b.
  [ma, ka] = log2(min(a, realmax));
  [mb, kb] = log2(b);
  k = ka - kb;
  step = (~is_below & ma < mb) - (is_below & ma > mb);
  parts = {ma .* 2 .^ (step + 1), 2 * mb, k - step};
end

function k = ee_exponent(x)
  [~, k] = log2(x);
end

function y = ee_ldexp(x, k)
  k = min(max(k, -3000), 3000);
  third = fix(k / 3);
  y = x .* 2 .^ third .* 2 .^ third .* 2 .^ (k - 2 * third);
end

function rest = ee_product_error(a, b, product)
  % a b - product, exactly, from the halves of a and b.
  ah = a * 134217729 - (a * 134217729 - a);
  bh = b * 134217729 - (b * 134217729 - b);
  rest = ah .* bh - product + ah .* (b - bh) + (a - ah) .* bh + (a - ah) .* (b - bh);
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
