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

function y = ee_spread(y, varargin)
  for i = 1:numel(varargin)
    y = y .* ones(size(varargin{i}));
  end
end

function y = ee_stacked(varargin)
  y = vertcat(varargin{:});
end

function y = ee_block(a, top, left, rows, cols)
  y = a(top + 1:top + rows, left + 1:left + cols);
end

function lower = ee_cholesky(a)
  % L with L L' = a, or NaN if there is none.
  [lower, failed] = chol(a / 2 + a' / 2, 'lower');
  if failed
    lower = NaN(size(a));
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
  % Q and a square R' with a = Q R. With the largest rows first, the small ones keep their digits.
  [rows, cols] = size(a);
  [~, order] = sort(max(abs(a), [], 2), 'descend');
  [q, r] = qr([a(order, :); zeros(max(cols - rows, 0), cols)], 0);
  a(order, :) = q(1:rows, :);
  factors = {a, r'};
end

function factors = ee_lu(a)
  [lower, upper, swaps] = lu(a);
  factors = {lower, upper, swaps};
end

function x = ee_lu_solve(factors, b)
  x = ee_solve_upper(factors{2}', ee_solve_lower(factors{1}, factors{3} * b));
end

function y = ee_lu_packed(factors)
  y = tril(factors{1}, -1) + factors{2};
end

function y = ee_lu_sign(factors)
  y = det(factors{3}) * prod(sign(diag(factors{2})));
end

function y = ee_lu_log(factors)
  y = sum(log(abs(diag(factors{2}))));
end

function y = ee_largest_of_rows(a)
  y = max([a, -Inf(size(a, 1), 1)], [], 2);
end

function y = ee_largest_of_all(a)
  y = max([a(:); -Inf]);
  y(any(isnan(a(:)))) = NaN;
end

function y = ee_of_finite(f, a, rows, cols)
  % f(a), or NaN where the library would refuse a.
  y = NaN(rows, cols);
  if all(isfinite(a(:)))
    y = f(a);
  end
end

function y = ee_eigenvalues(a)
  y = ee_of_finite(@(a) sort(real(eig(a)), 'descend'), a, size(a, 1), 1);
end

function y = ee_singular_values(a)
  % One for each column, largest first.
  y = ee_of_finite(@(a) [svd(a); zeros(max(diff(size(a)), 0), 1)], a, size(a, 2), 1);
end

function y = ee_pseudoinverse(a, share)
  y = ee_of_finite(@(a) pinv(a, share * norm(a)), a, size(a, 2), size(a, 1));
end

function y = ee_exponential(a)
  y = ee_of_finite(@expm, a, size(a, 1), size(a, 1));
end
